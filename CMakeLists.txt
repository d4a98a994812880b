cmake_minimum_required(VERSION 3.25)
project(evenkeel VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Instantiating the same templates again and again is most of the compiler's work, so each target is compiled as one
# file. File-local names must therefore differ within a target. scripts/lint checks that each file also compiles alone.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile each target as one file")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "The most sources in one such file, or 0 for no limit")

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, checkouts share their results.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
endif()

# Designated initialisers leave fields at their defaults on purpose. g++ 12 warns falsely inside
# std::string's operator+, and under the sanitizers inside std::optional. It also takes the sources of a
# unity file for headers, in which a member of a file-local type would be a mistake.
add_compile_options(-Wall -Wextra -Wshadow -Wpedantic -Werror -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
                    $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Debug>>:-Wno-maybe-uninitialized>)

find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(pugixml REQUIRED)
find_package(simdjson REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CCTZ cctz REQUIRED)
find_library(RE2 re2 REQUIRED)
find_library(CSV csv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

add_subdirectory(src)
add_subdirectory(bench)
add_subdirectory(packaging)

# Under the sanitizers, optimising doubles the time to compile. That pays only in the layers where tests spend theirs.
set(EVENKEEL_HOT_FLAGS "" CACHE STRING "Further compiler flags for the layers that compute most")
foreach(layer model search planner)
  target_compile_options(evenkeel_${layer} PRIVATE ${EVENKEEL_HOT_FLAGS})
endforeach()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
