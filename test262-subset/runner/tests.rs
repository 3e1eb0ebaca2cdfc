//! Tests of the runner, and a run of joke's own cases.
