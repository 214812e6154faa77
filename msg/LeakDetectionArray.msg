# Every leak that is suspected or confirmed, each as last seen.
std_msgs/Header header
LeakDetection[] leaks
