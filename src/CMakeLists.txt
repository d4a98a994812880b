# One target for each folder. What a folder may include is checked by tests/test_layers.py.
function(add_layer folder)
  string(REPLACE "/" "_" name evenkeel_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt ${ARGN})
endfunction()

add_layer(model)
add_layer(search Threads::Threads)
add_layer(planner evenkeel_model evenkeel_search)
add_layer(check evenkeel_model)
add_layer(io simdjson::simdjson nlohmann_json::nlohmann_json PkgConfig::yaml ZLIB::ZLIB CURL::libcurl OpenSSL::SSL
          SQLite::SQLite3 ${CCTZ} PkgConfig::microhttpd Threads::Threads)
add_layer(apply evenkeel_check evenkeel_io)
add_layer(control evenkeel_planner evenkeel_apply)
add_layer(platforms/kubernetes evenkeel_apply)
add_layer(platforms/proxmox evenkeel_apply)
add_layer(platforms/simulated evenkeel_apply)
add_layer(platforms/slurm evenkeel_apply)
add_layer(power evenkeel_apply)
add_layer(simulation evenkeel_daemon evenkeel_power evenkeel_platforms_simulated)
add_layer(usage evenkeel_model evenkeel_io)
add_layer(formats evenkeel_model evenkeel_io nlohmann_json::nlohmann_json)
add_layer(report evenkeel_model)
add_layer(daemon evenkeel_control evenkeel_formats evenkeel_report PkgConfig::prometheus)
foreach(ending html css js)
  file(READ daemon/page/page.${ending} page_${ending})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS daemon/page/page.${ending})
endforeach()
configure_file(daemon/page.cpp.in page.cpp @ONLY)
target_sources(evenkeel_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
add_layer(cli evenkeel_daemon evenkeel_control evenkeel_formats evenkeel_report evenkeel_usage evenkeel_platforms_kubernetes
          evenkeel_platforms_proxmox evenkeel_platforms_slurm evenkeel_simulation CLI11::CLI11)
target_compile_definitions(evenkeel_cli PRIVATE EVENKEEL_VERSION="${PROJECT_VERSION}")

# The scans over bins rely on the compiler's vectoriser.
target_compile_options(evenkeel_search PRIVATE $<$<CONFIG:Release>:-O3>)

add_executable(evenkeel main.cpp)
target_link_libraries(evenkeel PRIVATE evenkeel_cli)
# Under this name on the PATH, kubectl runs it as `kubectl evenkeel`.
file(CREATE_LINK evenkeel ${PROJECT_BINARY_DIR}/kubectl-evenkeel SYMBOLIC)
