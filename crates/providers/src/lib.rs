//! Calls to metric and cloud services.
