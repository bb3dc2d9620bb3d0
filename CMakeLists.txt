cmake_minimum_required(VERSION 3.22)
project(reins VERSION 0.1.0 LANGUAGES C)

option(REINS_SANITIZE "Build with ASan and UBSan, and build the fuzz targets (needs clang)" OFF)
option(REINS_TSAN "Build with ThreadSanitizer" OFF)
option(REINS_STATIC_CLI "Link libraries into reins; packagers who update them separately say OFF" ON)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE REINS_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -fstack-protector-strong -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro)
if(REINS_SANITIZE)
    add_compile_options(-O1 -g -fno-omit-frame-pointer -fno-sanitize-recover=all
                        -fsanitize=address,undefined,fuzzer-no-link)
    add_link_options(-fsanitize=address,undefined)
else()
    add_compile_options(-O2 -g -D_FORTIFY_SOURCE=2)
endif()

if(REINS_TSAN)
    add_compile_options(-fsanitize=thread -Wno-tsan
                        -include ${PROJECT_SOURCE_DIR}/tests/sanitize/library_races.h)
    add_link_options(-fsanitize=thread)
    set(REINS_STATIC_CLI OFF)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/layers.cmake)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME reins) # each component is a Debian package
set(PROGRAM_FOLDER lib/reins/bin) # where they are installed, side by side
enable_testing()

# A layer includes only from the layers that it USES, which come before it here.
add_subdirectory(src/base)
add_subdirectory(src/net)
add_subdirectory(src/mcp)
add_subdirectory(src/oci)
add_subdirectory(src/ros)
add_subdirectory(src/mavlink)
add_subdirectory(src/physics)
add_subdirectory(src/draw)
add_subdirectory(src/mcap)
add_subdirectory(src/tools)
add_subdirectory(src/host)
add_subdirectory(src/agent)
add_subdirectory(src/robot)
add_subdirectory(src/sim)
add_subdirectory(src/inspect)
add_subdirectory(src/hardware)
add_subdirectory(src/hub)
add_subdirectory(src/unpack)
add_subdirectory(src/logger)
add_subdirectory(src/os)

# GCC 12 for arm64 crashes as it vectorizes some of the physics' sums.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    target_compile_options(reins_physics PRIVATE -fno-tree-loop-vectorize)
endif()

if(REINS_TSAN)
    add_library(glib_threads OBJECT tests/sanitize/glib_threads.c)
    reins_link_packages(glib_threads glib-2.0)
    target_link_libraries(reins_base INTERFACE $<TARGET_OBJECTS:glib_threads>)
    target_sources(reins-log PRIVATE tests/sanitize/container_reports.c)
else()
    add_subdirectory(examples/hello)
endif()
add_subdirectory(packaging)
add_subdirectory(tests)
