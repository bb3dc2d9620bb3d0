set(agent_programs reins-agent reins-log reins-unpack reins-ros reins-plot reins-hardware)
set(robot_programs reins-robot reins-sim)

# What `reins os build` makes images from, where path_of_shared() finds it.
set(shared ${CMAKE_BINARY_DIR}/share/reins)
if(REINS_SANITIZE OR REINS_TSAN)
    file(MAKE_DIRECTORY ${shared})
    file(CREATE_LINK ../../../share/reins/bundles ${shared}/bundles SYMBOLIC) # the release build's
else()
    file(MAKE_DIRECTORY ${shared}/bundles)
endif()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/image ${shared}/image SYMBOLIC)

# The device programs as bundles that need only a kernel.
set(BUNDLE_FOLDER ${shared}/bundles CACHE PATH "Where the target `bundles` puts them")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    set(architecture arm64)
else()
    set(architecture amd64)
endif()
add_custom_command(
    OUTPUT ${BUNDLE_FOLDER}/robot-${architecture}.tar.gz
    COMMAND ${CMAKE_COMMAND} -E env VERSION=${PROJECT_VERSION} ARCHITECTURE=${architecture}
            SYSROOT=${CMAKE_SYSROOT} STRIP=${CMAKE_STRIP} "AGENT=${agent_programs}"
            "ROBOT=${robot_programs}" ${CMAKE_CURRENT_SOURCE_DIR}/pack-bundles
            ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${BUNDLE_FOLDER}
    DEPENDS ${agent_programs} ${robot_programs} pack-bundles link-bundle reins-agent.service
    VERBATIM)
add_custom_target(bundles DEPENDS ${BUNDLE_FOLDER}/robot-${architecture}.tar.gz)

include(install.cmake)
