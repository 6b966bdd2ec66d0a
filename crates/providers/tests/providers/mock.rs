//! An HTTP server that can also misbehave.

use std::sync::{Arc, Mutex};

use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: String,
    /// Which connection it came over, from 0.
    pub connection: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

pub enum Reply {
    Body(u16, String),
    Redirect(u16, String),
    /// Sends this much and then nothing.
    Stall(&'static str),
    Endless,
}

pub fn ok(body: impl ToString) -> Reply {
    Reply::Body(200, body.to_string())
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub async fn start(reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_with(None, reply).await
    }

    pub async fn start_with(
        tls: Option<TlsAcceptor>,
        reply: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http{}://{}", if tls.is_some() { "s" } else { "" }, listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let handle = Arc::new(move |request: Request| {
            log.lock().unwrap().push(request.clone());
            reply(&request)
        });
        tokio::spawn(async move {
            for connection in 0.. {
                let (stream, tls, handle) = (listener.accept().await.unwrap().0, tls.clone(), handle.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => serve(tls.accept(stream).await?, connection, &*handle).await,
                        None => serve(stream, connection, &*handle).await,
                    }
                });
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    connection: usize,
    handle: &impl Fn(Request) -> Reply,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let mut request = Request { head: String::new(), body: String::new(), connection };
        while !request.head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut request.head).await? == 0 {
                return Ok(());
            }
        }
        let length = request.header("content-length").map_or(0, |length| length.parse().unwrap());
        (&mut stream).take(length).read_to_string(&mut request.body).await?;
        let answer = match handle(request) {
            Reply::Body(status, body) => format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{body}", body.len()),
            Reply::Redirect(status, to) => {
                format!("HTTP/1.1 {status} X\r\nlocation: {to}\r\ncontent-length: 0\r\n\r\n")
            }
            Reply::Stall(start) => start.to_owned(),
            Reply::Endless => {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                return io::copy(&mut io::repeat(b'1'), &mut stream).await.map(drop);
            }
        };
        stream.write_all(answer.as_bytes()).await?;
        stream.flush().await?;
    }
}
