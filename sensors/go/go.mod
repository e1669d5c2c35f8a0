// Only for vetting. A trial lays these packages over Go's own library.
module fixtrial

go 1.22
