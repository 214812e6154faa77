description: >-
  FLIR Lepton, radiometric. Unfiltered 8-14 um: 5 to 20 times less methane signal than a gas
  camera. Expect only large leaks on strong contrast.
kelvin_per_count: 0.01
absorption_gain: 0.0056
knee_ppm_m: 550
sensitivity_factor: 2.0
