add_executable(evenkeel-roadef roadef/instance.cpp roadef/main.cpp roadef/terms.cpp)
target_link_libraries(evenkeel-roadef PRIVATE evenkeel_search)
target_include_directories(evenkeel-roadef PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
