cmake_minimum_required(VERSION 3.16)
project(RunScript C)

find_package(Esplanade 0.1 REQUIRED)
add_executable(run_script run_script.c)
target_link_libraries(run_script PRIVATE Esplanade::esplanade)
