//! Which programs parse, and what is said about those that do not.
