//! Waiting for a server that limits requests.
