# Merge this into your twist_mux parameters. Set the guard's stamped_twist to match your twist_mux.

twist_mux:
  ros__parameters:
    topics:
      gas_hold:
        topic: gasleak/hold
        # The guard sends zeros at 10 Hz, and only while it holds.
        timeout: 0.5
        # Above navigation and below the joystick, so that an operator can drive away.
        priority: 80
