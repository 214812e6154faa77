description: >-
  Gazebo's thermal camera at its default resolution. It renders no methane, so it sees only
  plumes that you paint in, taken to be as lwir-filtered would.
kelvin_per_count: 0.01
absorption_gain: 0.056
knee_ppm_m: 550
