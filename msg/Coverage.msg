# The camera's recent path, and whether a level 1 leak would have shown from each point of it.
std_msgs/Header header
string detector
geometry_msgs/Point[] points
bool[] clear
