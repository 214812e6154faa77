# What the detector made of one image, for drawing over it. Sent even when there is no leak.
std_msgs/Header header  # The image's.
LeakDetection[] leaks   # Those in view.
sensor_msgs/Image plume  # mono8, smaller than the image: how strongly to tint it.
uint32 top              # The rows of the image that `plume` covers.
uint32 bottom
string blind_because    # Empty if the view is good.
