find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /fuzz/fuzzer.cpp$)
add_executable(evenkeel-tests ${sources})
target_include_directories(evenkeel-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(evenkeel-tests PRIVATE evenkeel_cli evenkeel_platforms GTest::gmock GTest::gtest_main)
# The tests run in the repository's root. An absolute path here would keep checkouts from sharing ccache's results.
target_compile_definitions(evenkeel-tests PRIVATE EVENKEEL_TESTS="tests")
# Optimising test bodies would double their build time and gain nothing.
target_compile_options(evenkeel-tests PRIVATE -O0)
gtest_discover_tests(evenkeel-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                     PROPERTIES LABELS unit PROCESSORS 2)

# It links only in the preset `fuzz`, where libFuzzer brings its main().
add_executable(evenkeel-fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp fuzz/targets.cpp)
target_include_directories(evenkeel-fuzzer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(evenkeel-fuzzer PRIVATE evenkeel_cli evenkeel_platforms)
target_link_options(evenkeel-fuzzer PRIVATE -fsanitize=fuzzer)

# Debian's own Python comes first, because it sees Debian's modules.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB_RECURSE suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR} ${suite})
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT EVENKEEL_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77)
  # Suites with servers mostly wait, so twice as many of them run at once. The longest tests start first.
  if(name MATCHES "^(live|nomad)/")
    set_tests_properties(${name} PROPERTIES COST 3)
  elseif(name MATCHES "^(proxmox/|power/test_(slurm|gridengine|htcondor))")
    set_tests_properties(${name} PROPERTIES COST 2)
  else()
    set_tests_properties(${name} PROPERTIES COST 1 PROCESSORS 2)
  endif()
  # The preset `sanitize` picks tests by label. The packages hold the release build, whichever build is under test.
  if(name MATCHES "^end_to_end/" AND NOT name MATCHES "test_packages")
    set_tests_properties(${name} PROPERTIES LABELS end_to_end)
  endif()
endforeach()
