description: >-
  A cooled 3.2-3.4 um gas camera. The most sensitive to thin methane.
kelvin_per_count: 0.01
absorption_gain: 0.027
knee_ppm_m: 95
