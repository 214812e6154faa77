# What a 16-bit count means, and how strongly each camera sees methane.
# A file with one such entry's keys, given by its path, is a profile too.

lwir-filtered:
  description: Uncooled, filtered to 7.0-8.5 um
  kelvin_per_count: 0.01
  absorption_gain: 0.056
  knee_ppm_m: 550

mwir-cooled:
  description: Cooled gas camera, 3.2-3.4 um
  kelvin_per_count: 0.01
  absorption_gain: 0.027
  knee_ppm_m: 95

# These get 5 to 20 times less signal than lwir-filtered: the gain is a tenth, give or take 2x.
lwir-unfiltered:
  description: Ordinary 8-14 um core in radiometric mode, such as a Boson or Lepton
  kelvin_per_count: 0.01
  absorption_gain: 0.0056
  knee_ppm_m: 550
  sensitivity_factor: 2.0
