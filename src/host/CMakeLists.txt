reins_layer(host USES tools oci)
target_link_libraries(reins_host PUBLIC resolv)
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
reins_embed(reins_host templates/*/* skills/*/SKILL.md completions/* workspace/*.html
            workspace/*.css workspace/*.js)
install(FILES ${PROJECT_SOURCE_DIR}/docs/wendy.schema.json DESTINATION share/reins)

# Loading the shared libraries would take longer than all the rest of a start.
if(REINS_STATIC_CLI AND NOT REINS_SANITIZE)
    add_executable(reins main.c)
    reins_link_archives(reins LAYERS host tools oci mcp net base
                        PACKAGES glib-2.0 jansson libevent_extra libevent_core libnghttp2 openssl
                                 yaml-0.1 libzstd)
    target_link_libraries(reins PRIVATE :libresolv.a)
    target_link_options(reins PRIVATE LINKER:-z,pack-relative-relocs)
else()
    reins_program(reins host main.c)
endif()
add_dependencies(reins reins-plot)

set(completions ${PROJECT_SOURCE_DIR}/completions)
install(FILES ${completions}/reins.bash DESTINATION share/bash-completion/completions RENAME reins)
install(FILES ${completions}/reins.zsh DESTINATION share/zsh/site-functions RENAME _reins)
install(FILES ${completions}/reins.fish DESTINATION share/fish/vendor_completions.d)
if(NOT CMAKE_CROSSCOMPILING)
    install(CODE [[
        set(pages "${CMAKE_INSTALL_PREFIX}/share/man/man1")
        execute_process(COMMAND_ERROR_IS_FATAL ANY
                        COMMAND "$<TARGET_FILE:reins>" man "$ENV{DESTDIR}${pages}")
        file(GLOB made RELATIVE "$ENV{DESTDIR}${pages}" "$ENV{DESTDIR}${pages}/reins*.1")
        list(TRANSFORM made PREPEND "${pages}/")
        list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${made})]])
endif()

# Only a release, which is what has this file, checks for newer ones.
option(REINS_RELEASE "Install as a release, which tells its users of newer ones" OFF)
set(REINS_RELEASE_URL "" CACHE STRING "Answers with the latest release's tag_name, as JSON")
set(REINS_UPDATE_COMMAND "git pull && scripts/build && sudo cmake --install build"
    CACHE STRING "What a user runs to update")
if(REINS_RELEASE)
    file(CONFIGURE OUTPUT release.json ESCAPE_QUOTES CONTENT
         [[{"format": 1, "url": "@REINS_RELEASE_URL@", "update_command": "@REINS_UPDATE_COMMAND@"}]])
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/release.json DESTINATION share/reins)
endif()
