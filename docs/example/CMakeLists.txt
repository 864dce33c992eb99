cmake_minimum_required(VERSION 3.22)
project(find_chirp LANGUAGES C)

find_package(chirp 0.2 REQUIRED)
add_executable(find_chirp find_chirp.c)
target_link_libraries(find_chirp PRIVATE chirp::chirp m)
