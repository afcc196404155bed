//! What is kept of a person's work, and what never replaces it.
