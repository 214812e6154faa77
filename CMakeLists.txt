cmake_minimum_required(VERSION 3.16)
project(gasleak_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/LeakDetection.msg
  msg/LeakDetectionArray.msg
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

# ament_python_install_package would clash with the package that rosidl generates.
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  PATTERN "__pycache__" EXCLUDE
)
install(PROGRAMS scripts/detector scripts/gasleak DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/gasleak DESTINATION bin)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
