//! Loopback ports for programs that must be told a number.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

/// Below the ports that the kernel gives to outgoing connections, so none of those takes one before its server starts
/// or while it restarts.
const PORTS: Range<u16> = 12_000..32_000;

static HANDED_OUT: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

pub fn free_port() -> Result<u16> {
    let mut handed_out = HANDED_OUT.lock().unwrap_or_else(PoisonError::into_inner);
    (0..200)
        .map(|_| fastrand::u16(PORTS))
        .find(|&port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() && handed_out.insert(port))
        .context("cannot listen on 127.0.0.1: is the loopback interface up?")
}
