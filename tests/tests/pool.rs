//! A pool's set-up: a real nginx that ends TLS and demands a token.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axref_client::{ConnectOptions, ErrorKind};
use axref_tests::{Chrome, assert_has, assert_lacks, evaluate, eventually};

const TOKEN: &str = "s3cr3t-t0ken";

fn make_certificates(folder: &Path) {
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
    let leaf = "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key";
    for words in [
        format!("req -x509 {key} -subj /CN=ca -keyout ca.key -out ca.pem"),
        format!("req -x509 {key} -subj /CN=localhost {leaf} -keyout site.key -out site.pem"),
    ] {
        let made = Command::new("openssl")
            .args(words.split(' '))
            .current_dir(folder)
            .output()
            .expect("this test needs openssl");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    }
}

async fn start_nginx(folder: &Path, browser_port: u16) -> (tokio::process::Child, u16) {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path temp;"))
        .concat();
    let config = format!(
        r#"daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {temporary}
          map "$http_authorization$arg_token" $allowed {{ default 0; "Bearer {TOKEN}" 1; "{TOKEN}" 1; }}
          server {{ listen 127.0.0.1:{port} ssl; ssl_certificate site.pem; ssl_certificate_key site.key;
            location / {{
              if ($allowed = 0) {{ return 401; }}
              proxy_pass http://127.0.0.1:{browser_port}$uri; proxy_http_version 1.1; proxy_read_timeout 2s;
              proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
            }} }} }}"#
    );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let program = ["/usr/sbin/nginx", "nginx"]
        .into_iter()
        .find(|path| Path::new(path).exists())
        .unwrap_or("nginx");
    let mut command = tokio::process::Command::new(program);
    let child = command
        .arg("-p")
        .arg(folder)
        .args(["-c", "nginx.conf", "-e", "error.log"])
        .kill_on_drop(true)
        .spawn();
    let child = child.expect("this test needs nginx");
    eventually("nginx listen", async || {
        tokio::net::TcpStream::connect(("127.0.0.1", port)).await.ok()
    })
    .await;
    (child, port)
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn a_pool_behind_tls_and_a_token() {
    let (log, folder) = (Log::default(), tempfile::tempdir().unwrap());
    let writer = log.clone();
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(move || writer.clone())
        .init();
    let chrome = Chrome::start().await;
    make_certificates(folder.path());
    let (_nginx, port) = start_nginx(folder.path(), chrome.port).await;
    let trusting = ConnectOptions::new()
        .root_certificate(std::fs::read(folder.path().join("ca.pem")).unwrap());
    let in_query = format!("wss://localhost:{port}?token={TOKEN}");

    let by_header = trusting
        .clone()
        .header("Authorization", format!("Bearer {TOKEN}"))
        .keep_alive(Duration::from_millis(200));
    let pinging = by_header.connect(&format!("https://localhost:{port}")).await.unwrap();
    assert_eq!(evaluate(&pinging.new_tab().await.unwrap(), "6 * 7").await, 42);

    // nginx cuts a silent line, which shows that the other one has been silent for as long.
    let silent = trusting.clone().keep_alive(Duration::ZERO).connect(&in_query).await.unwrap();
    assert_eq!(silent.session().ended().await.kind(), ErrorKind::Disconnected);
    assert_has(pinging.version().await.unwrap(), "Chrome/");

    let denied = trusting.connect(&format!("{in_query}-wrong")).await.unwrap_err();
    assert_eq!(denied.kind(), ErrorKind::Denied);
    let untrusted = ConnectOptions::new().connect(&in_query).await.unwrap_err();
    assert_has(&untrusted, "private CA");
    let log = String::from_utf8_lossy(&log.0.lock().unwrap()).into_owned();
    assert_has(&log, "Browser.getVersion");
    assert_lacks(format!("{denied:?} {untrusted:?} {by_header:?} {pinging:?} {log}"), TOKEN);
}
