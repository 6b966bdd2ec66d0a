//! A local control plane and a simulated node.
