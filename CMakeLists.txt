cmake_minimum_required(VERSION 3.16)
project(gasleak_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Coverage.msg
  msg/LeakDetection.msg
  msg/LeakDetectionArray.msg
  msg/LeakView.msg
  srv/ReviewLeak.srv
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs
)

# ament_python_install_package would clash with the package that rosidl generates.
set(python_dir ${PYTHON_INSTALL_DIR}/${PROJECT_NAME})
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}
  PATTERN "__pycache__" EXCLUDE
  PATTERN "definitions" EXCLUDE
  PATTERN "profiles" EXCLUDE
  PATTERN "fastdds_large_images.xml" EXCLUDE
)
# In the source, those three are links to these.
install(DIRECTORY msg/ DESTINATION ${python_dir}/definitions)
install(DIRECTORY config/cameras/ DESTINATION ${python_dir}/camera/profiles)
install(FILES config/fastdds_large_images.xml DESTINATION ${python_dir})

foreach(node demo detector guard markers overlay simulator)
  configure_file(scripts/node.in nodes/${node} @ONLY)
  install(PROGRAMS ${CMAKE_BINARY_DIR}/nodes/${node} DESTINATION lib/${PROJECT_NAME})
endforeach()
install(PROGRAMS scripts/gasleak DESTINATION bin)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
