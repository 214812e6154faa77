# Merge these into your Nav2 parameters.

controller_server:
  ros__parameters:
    # Nav2's default. The last writer wins, so give a SpeedFilter another topic.
    speed_limit_topic: speed_limit
    progress_checker:
      # Longer than the guard's hold_s. A hold that lasts until released will outlast any value:
      # have the behaviour tree wait on gasleak/alarm.
      movement_time_allowance: 20.0

# Only if a level's action is keep_out. The guard publishes the filter info and the mask itself.
global_costmap:
  global_costmap:
    ros__parameters:
      filters: [gas_keepout]
      gas_keepout:
        plugin: nav2_costmap_2d::KeepoutFilter
        enabled: true
        filter_info_topic: /gasleak/keepout_info
