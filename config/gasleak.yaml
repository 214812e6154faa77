# The parameters that are most often changed. `gasleak analyze --config` reads this file too.
# docs/settings.md lists them all.

/**/detector:
  ros__parameters:
    map_frame: map
    # camera: lwir-filtered
    # range_m: 2.0
    # air_temp_c: 15.0
    # hfov_deg: 25.0
    # localisation_sigma_m: 0.05
    # suspect_score: 0.7
    # confirm_evidence: 5.0
    # register_file: leaks.db
    # map_name: north-tunnel
    # sections: ~/sections.csv

/**/guard:
  ros__parameters:
    base_frame: base_link
    # advisory: false
    # slow_m_s: 0.15
    # hold_s: 5.0
    # stand_off_m: 1.0
    # level_actions: [carry_on, carry_on, carry_on, carry_on, carry_on, carry_on]
    # stamped_twist: true
