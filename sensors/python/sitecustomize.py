"""Python imports this into every process of the project, because its folder is first on PYTHONPATH."""

import fixtrial_sensor

fixtrial_sensor.install()
