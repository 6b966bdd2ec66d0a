//! A connection for a protocol of lines, which may turn to TLS midway. It trusts what HTTP does.

use std::io;
use std::sync::Arc;

use rustls::pki_types::ServerName;
use tidegate_providers::tls::{self, Roots};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::{Failure, Sent};

const LONGEST_LINE: u64 = 64 << 10;

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub struct Connection(BufReader<Box<dyn Stream>>);

fn broken(error: io::Error) -> Failure {
    Failure::passing(format!("no answer: {error}"))
}

impl Connection {
    fn over(stream: impl Stream + 'static) -> Self {
        let stream: Box<dyn Stream> = Box::new(stream);
        Self(BufReader::new(stream))
    }

    pub async fn open(host: &str, port: u16) -> Result<Self, Failure> {
        Ok(Self::over(TcpStream::connect((host, port)).await.map_err(broken)?))
    }

    /// Whatever was received in the clear and not yet read is dropped.
    pub async fn secure(self, host: &str) -> Result<Self, Failure> {
        let config = tls::config(false, Roots::new(Vec::new())).map_err(|error| error.to_string())?;
        let name = ServerName::try_from(host.to_owned()).map_err(|_| "the host has no valid name")?;
        let handshake = TlsConnector::from(Arc::new(config)).connect(name, self.0.into_inner());
        Ok(Self::over(handshake.await.map_err(broken)?))
    }

    pub async fn write(&mut self, text: &str) -> Sent {
        self.0.write_all(text.as_bytes()).await.map_err(broken)?;
        self.0.flush().await.map_err(broken)
    }

    pub async fn line(&mut self) -> Result<String, Failure> {
        let (mut line, mut limited) = (Vec::new(), (&mut self.0).take(LONGEST_LINE));
        if limited.read_until(b'\n', &mut line).await.map_err(broken)? == 0 {
            return Err(Failure::passing("the server hung up"));
        }
        Ok(String::from_utf8_lossy(&line).trim_end().to_owned())
    }
}
