# One update of one leak.

# The stamp of the image that this was seen in, and the frame of `pose`.
# The frame is the camera's when pose_valid is false.
std_msgs/Header header

# The same from the first suspicion on.
string id

uint8 SUSPECTED=0
uint8 CONFIRMED=1
uint8 WITHDRAWN=2  # It was not gas, or it is a leak already known by another id.
uint8 state
float32 confidence  # 0 to 1

# Level k is the nearest of 2.5 k L/min of methane. When ungraded, the rates are NaN.
uint8 UNGRADED=0
uint8 level
float32 rate_lpm
float32 rate_low_lpm   # The 90% interval.
float32 rate_high_lpm
float32[6] level_probabilities
string ungraded_because

# The hole. The orientation means nothing, and its variance says so.
bool pose_valid
geometry_msgs/PoseWithCovariance pose
string unlocated_because

# In the image: the plume, and the pixel (x, y) where the gas comes out.
sensor_msgs/RegionOfInterest region
float32[2] source_pixel
uint32[2] image_size  # Width and height.

# The node that saw it.
string detector

# What operators have said in the register: open, acknowledged, dismissed, repaired or
# "not seen again". `raised` changes when a known leak needs their attention anew.
string review
builtin_interfaces/Time raised
