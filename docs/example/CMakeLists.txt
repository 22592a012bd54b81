cmake_minimum_required(VERSION 3.22)
project(example LANGUAGES CXX)

find_package(permsea 0.1 REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE permsea::permsea)

add_executable(job job.cpp)
target_link_libraries(job PRIVATE permsea::job)
