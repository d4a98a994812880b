# Puts the page's files, and Debian's Chart.js with its licence, into the program.
set(CHART_JS_VERSION 3.9.1)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
find_file(CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js NO_DEFAULT_PATH REQUIRED)
file(READ ${CHART_JS} banner LIMIT 100)
if(NOT banner MATCHES "Chart.js v${CHART_JS_VERSION}")
  message(FATAL_ERROR "${CHART_JS} is not Chart.js ${CHART_JS_VERSION}. Name that version's file with -DCHART_JS=FILE.")
endif()

set(assets "")
function(add_asset name path)
  file(READ ${path} content)
  set(assets "${assets}  if (name == \"${name}\") return R\"file(${content})file\";\n" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()

file(GLOB page_files CONFIGURE_DEPENDS daemon/page/*.html daemon/page/*.css daemon/page/*.js)
foreach(path ${page_files})
  get_filename_component(name ${path} NAME)
  add_asset(${name} ${path})
endforeach()
add_asset(chart.js ${CHART_JS})
add_asset(chart-licence.txt ${CHART_JS_LICENCE})

configure_file(daemon/web/assets.cpp.in assets.cpp @ONLY)
target_sources(evenkeel_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
# Apart from the rest of the target, a change to the page compiles in a moment.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -Wno-overlength-strings)
