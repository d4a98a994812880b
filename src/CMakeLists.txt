# One target for each folder. What a folder may include is checked by tests/test_layers.py.
function(add_layer folder)
  string(REPLACE "/" "_" name evenkeel_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC fmt::fmt ${ARGN})
endfunction()

add_layer(base)
add_layer(model evenkeel_base)
add_layer(search Threads::Threads)
add_layer(planner evenkeel_model evenkeel_search)
add_layer(check evenkeel_model)
add_layer(io evenkeel_base simdjson::simdjson nlohmann_json::nlohmann_json PkgConfig::yaml ZLIB::ZLIB CURL::libcurl OpenSSL::SSL
          SQLite::SQLite3 ${CCTZ} ${CSV} PkgConfig::inih PkgConfig::microhttpd PkgConfig::systemd Threads::Threads)
add_layer(state evenkeel_model evenkeel_io)
add_layer(config evenkeel_model evenkeel_io)
add_layer(platform evenkeel_state evenkeel_config)
add_layer(execution evenkeel_platform evenkeel_check)
add_layer(power evenkeel_platform)
add_layer(usage evenkeel_model evenkeel_io)
add_layer(formats evenkeel_model evenkeel_io nlohmann_json::nlohmann_json)
add_layer(report evenkeel_model)
add_layer(service evenkeel_planner evenkeel_execution evenkeel_power evenkeel_formats)
add_layer(platforms/batch evenkeel_platform)
add_layer(platforms/commanded evenkeel_platforms_batch)
add_layer(platforms/gridengine evenkeel_platforms_batch pugixml::pugixml)
add_layer(platforms/kubernetes evenkeel_platform evenkeel_check evenkeel_usage)
add_layer(platforms/nomad evenkeel_platform ${RE2})
add_layer(platforms/proxmox evenkeel_platform)
add_layer(platforms/simulated evenkeel_platform)
add_layer(platforms/slurm evenkeel_platforms_batch)
add_library(evenkeel_platforms STATIC platforms/registry.cpp)
target_link_libraries(evenkeel_platforms PUBLIC evenkeel_platforms_kubernetes evenkeel_platforms_nomad evenkeel_platforms_proxmox
                      evenkeel_platforms_simulated evenkeel_platforms_slurm evenkeel_platforms_gridengine
                      evenkeel_platforms_commanded)
add_layer(simulation evenkeel_daemon evenkeel_platforms_simulated)
add_layer(daemon evenkeel_service evenkeel_report PkgConfig::prometheus)
include(daemon/web/assets.cmake)
add_layer(cli evenkeel_simulation CLI11::CLI11)
target_compile_definitions(evenkeel_cli PRIVATE EVENKEEL_VERSION="${PROJECT_VERSION}")

# The scans over bins rely on the compiler's vectoriser.
target_compile_options(evenkeel_search PRIVATE $<$<CONFIG:Release>:-O3>)
# A fused multiply-add rounds differently, and plans must not depend on the processor.
target_compile_options(evenkeel_search PRIVATE -ffp-contract=off)

add_executable(evenkeel main.cpp)
target_link_libraries(evenkeel PRIVATE evenkeel_cli evenkeel_platforms)
# Under this name on the PATH, kubectl runs it as `kubectl evenkeel`.
file(CREATE_LINK evenkeel ${PROJECT_BINARY_DIR}/kubectl-evenkeel SYMBOLIC)
