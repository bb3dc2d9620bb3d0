# reins_link_packages(TARGET PACKAGE...) links pkg-config packages.
function(reins_link_packages target)
    foreach(package IN LISTS ARGN)
        pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET GLOBAL ${package})
        target_link_libraries(${target} PUBLIC PkgConfig::${package})
    endforeach()
endfunction()

# reins_layer(NAME [USES layer...] [PACKAGES package...]) makes the library reins_NAME from
# every C file below the current folder but those named main.c.
function(reins_layer name)
    cmake_parse_arguments(LAYER "" "" "USES;PACKAGES" ${ARGN})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(reins_${name} STATIC ${sources})
    target_include_directories(reins_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    list(TRANSFORM LAYER_USES PREPEND reins_)
    target_link_libraries(reins_${name} PUBLIC ${LAYER_USES})
    reins_link_packages(reins_${name} ${LAYER_PACKAGES})
endfunction()

# reins_program(NAME LAYER MAIN) makes an executable from a layer and its main file.
function(reins_program name layer main)
    add_executable(${name} ${main})
    target_link_libraries(${name} PRIVATE reins_${layer})
    if(REINS_SANITIZE)
        target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/sanitize/in_container.c)
    endif()
endfunction()

# reins_link_archives(TARGET LAYERS layer... PACKAGES package...) links the layers, outermost
# first, with the static archives of the packages that they use. Only libc stays shared.
function(reins_link_archives target)
    cmake_parse_arguments(LINK "" "" "LAYERS;PACKAGES" ${ARGN})
    pkg_check_modules(${target}_ARCHIVES REQUIRED QUIET ${LINK_PACKAGES})
    set(archives ${${target}_ARCHIVES_STATIC_LIBRARIES})
    list(REMOVE_ITEM archives m dl pthread)
    list(TRANSFORM archives REPLACE "(.+)" ":lib\\1.a")
    foreach(layer IN LISTS LINK_LAYERS)
        add_dependencies(${target} reins_${layer})
        target_link_libraries(${target} PRIVATE $<TARGET_FILE:reins_${layer}>)
    endforeach()
    target_link_libraries(${target} PRIVATE ${archives} m)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src
                               ${${target}_ARCHIVES_INCLUDE_DIRS})
endfunction()
