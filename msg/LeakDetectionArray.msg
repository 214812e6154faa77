# Every leak that is suspected or confirmed, each as last seen.
std_msgs/Header header
string detector  # The node that sent this list.
LeakDetection[] leaks
