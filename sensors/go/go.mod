// Only for vetting. The packages are copied into the module under trial.
module fixtrial

go 1.18
