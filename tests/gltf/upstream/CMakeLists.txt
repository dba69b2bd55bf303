cmake_minimum_required(VERSION 3.22)
project(upstream_tinygltf NONE)

set(TinyGLTF_DIR ${CMAKE_CURRENT_SOURCE_DIR})
include(../../../cmake/tinygltf.cmake)
get_target_property(linked scree::tinygltf INTERFACE_LINK_LIBRARIES)
if(NOT TARGET ${linked})
  message(FATAL_ERROR "scree::tinygltf links to ${linked}, which this package does not have")
endif()
