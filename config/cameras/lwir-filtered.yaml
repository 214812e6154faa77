description: >-
  The tunnel paper's camera: uncooled, filtered to 7.0-8.5 um. Sees a level 1 leak on a few
  kelvin of contrast.
kelvin_per_count: 0.01
absorption_gain: 0.056
knee_ppm_m: 550
