use super::*;

/// Each `«part»` must be masked, and all else must stay.
#[track_caller]
fn assert_masks(mask: impl Fn(&str) -> String, marked: &str) {
    let parts = marked.split(['«', '»']).enumerate();
    let expected: String = parts.map(|(at, part)| if at % 2 == 0 { part } else { MASK }).collect();
    assert_eq!(mask(&marked.replace(['«', '»'], "")), expected);
    assert_eq!(mask(&expected), expected, "masked twice");
}

#[test]
fn a_known_secret_is_found_however_it_is_escaped() {
    let secrets = Redactor::default();
    secrets.add_password("a \"é\" & c/<😀'");
    for marked in [
        "p=«a+%22%C3%A9%22+%26+c%2F%3C%F0%9F%98%80%27»&q=1",
        "«a%2520%2522é%2522%2520%2526 c/<😀'»",
        r#"{"p":"«a \"\u00e9\" \u0026 c\/\u003C\ud83d\ude00'»"}"#,
        r#""{\"p\":\"«a \\\"é\\\" \\u0026 c/<😀'»\"}""#,
        "<b>«a&nbsp;&quot;&eacute;&#34; &amp; c&#x2F;&lt;😀&#39;»</b>",
        "«a \"Ã©\" & c/<ðŸ˜€'»",
        "«A \"É\"\n  & C/<😀''» and",
    ] {
        assert_masks(|text| secrets.prose(text), marked);
    }
    secrets.add_password(r"x&amp;\n%41");
    assert_masks(|text| secrets.prose(text), r"«x&amp;\n%41» «x&amp;amp;\\n%2541»");
}

#[test]
fn a_named_secret_is_found_in_capitals() {
    let secrets = Redactor::default();
    secrets.add_named("WORD", "straße");
    secrets.add_named("CODE", "fern-quartz");
    assert_eq!(
        secrets.named("STRASSE, Straße, Fern-Quartz"),
        "<secret>WORD</secret>, Straße, <secret>CODE</secret>"
    );
}

#[test]
fn a_password_that_is_a_word_or_a_number_leaves_longer_ones_alone() {
    let secrets = Redactor::default();
    ["admin", "12345", "secret"].iter().for_each(|password| secrets.add_password(password));
    for marked in [
        "«admin»: administration, Admin, 9912345678, «12345»",
        r"bad:\n«admin» pw%3D«admin» \u001b«admin» 密码是«admin»",
    ] {
        assert_masks(|text| secrets.prose(text), marked);
    }
    let code =
        r#"if(admin.length) x={"admin":12345,"p":"«admin»","n":0.12345}; get("/?q=«12345»")"#;
    assert_masks(|text| secrets.body(text), code);
    secrets.add_named("PIN", "4471");
    assert_eq!(
        secrets.prose(&secrets.named("admin 4471 44712")),
        "[redacted] <secret>PIN</secret> 44712"
    );
}

#[test]
fn the_start_of_a_password_that_is_being_typed_is_forgotten() {
    let secrets = Redactor::default();
    (1..=8).for_each(|length| secrets.add_held(&"Welcome1"[..length]));
    assert_masks(|text| secrets.prose(text), "Welcome, «Welcome1»");
}

#[test]
fn the_start_of_a_secret_counts_only_where_a_text_was_cut() {
    let secrets = Redactor::default();
    secrets.add_password("correct horse battery staple");
    secrets.add_password("https://hooks.example.com/T0/k3y");
    for marked in [
        "«correct horse batt»… correct horse battery charger \"«correct horse battery»\"",
        "«https://hooks.example.com/T0/k»… https://hooks.example.com/",
    ] {
        assert_masks(|text| secrets.prose(text), marked);
    }
}

#[test]
fn a_named_secret_does_not_turn_masking_by_name_off() {
    let secrets = Redactor::default();
    secrets.add_named("PIN", "4471");
    assert_eq!(
        secrets.body(r#"{"pin":4471,"token":"abc"}"#),
        r#"{"pin":<secret>PIN</secret>,"token":"[redacted]"}"#
    );
    assert_eq!(secrets.url("/?token=4471:abc"), "/?token=[redacted]");
    assert_eq!(secrets.url("/?token=4471&a=1"), "/?token=<secret>PIN</secret>&a=1");
}

#[test]
fn addresses_are_masked_by_name() {
    for marked in [
        "HTTP://u:«p»@x/?api_key=«1»&a=2",
        "/?u%5Bpassword_confirmation%5D=«a,b»#token=«2»",
        "/?v=%7B%22password%22%3A%22«é%26»%22%7D&to=%2Fcb%3Faccess_token%3D«x»%26a%3D1",
        "/a;jsessionid=«7»?X-Amz-Signature=«9f»&X-Amz-Date=1&sessionId=«s»&jwt=«j»",
        "/?key=WEB-12&code=DE&pageToken=Cg8x&key=«AIzaSyD4x9k2PqW7vT1»&bypass=1&token=",
    ] {
        assert_masks(|text| Redactor::default().url(text), marked);
    }
}

const DOCUMENTS: [&str; 18] = [
    "url,title\nhttps://t.test/b?key=WEB-12,Broken,Abel\nhttps://t.test/?i=1,2&token=«abc»,Slow\n",
    "https://t.test:8080,abel@t.test\npostgres://app:«pw»@db/main",
    r#"var token=e.token;a&&password=b,t=o?"password":"text";get("/a?token="+t,`/b?token=${t}`)"#,
    r#"fetch(u,{"credentials":"include","token":e.token});let secret = 1;x=a?token=b:c"#,
    "{ \"id\": 12345678901234567890123,\n  \"price\": 1.10, \"private_key\" : \"«a\\\"b»\", \"z\": 1e3 }",
    r#"[{"secretAccessKey":"«x»","key":"k","max_token":4096,"tokens":["the","cat"],"token":null}]"#,
    r#"{"token":{"type":"bearer","value":"«x»","all":["«y»"],"expires_in":3600},"next":"z"}"#,
    r#"{"auth":{"user":"abel","password":"«x»"},"f":[{"name":"password","value":"«x»"}]}"#,
    r#"{"variables":"{\"password\":\"«a\\\"b»\",\"user\":\"abel\"}","u":"http:\/\/a\/?b=1\u0026jwt=«a\/b»"}"#,
    r#"data: {"access_token":"«cut o»"#,
    "user=a&password=«b»&password2=«b»\nAPI_KEY=«c»\nwindow.token=t\nisPassword=true",
    "--b\r\nContent-Disposition: form-data; name=\"name\"\r\n\r\nabel\r\n--b\r\nContent-Disposition: form-data; name=\"user[password]\"\r\n\r\n«x\r\ny»\r\n--b--\r\n",
    r#"<a href="/x?a=1&amp;token=«t»">See (https://a.test/?token=«t»).</a>"#,
    "<s:Login><s:Password Type=\"a\">«x»</s:Password><user>abel</user></s:Login>",
    r#"<u password="«x»"/><password><![CDATA[«x»]]></password><credentials><v>«abcdefg»</v></credentials><v>abcdefg</v>"#,
    r#"<input type=password value="«x»"><input value=«t» name=csrf_token><input name=q value="y">"#,
    r#"{"cookie":"^0.5.0","forgotPassword":"Forgot?","hasPassword":1,"token":{"symbol":"USDC"},"jwt":"«j»"}"#,
    r#"{"f":"user=a&password=«x»","h":[["Authorization","Bearer «a1b2c3d4»"]],"private_key_pem":"«x»"}"#,
];

#[test]
fn a_document_loses_its_credentials_and_no_other_byte() {
    let secrets = Redactor::default();
    DOCUMENTS.iter().for_each(|marked| assert_masks(|text| secrets.body(text), marked));
    assert_eq!(secrets.body(r#"{"password":123456}"#), r#"{"password":"[redacted]"}"#);
}

#[test]
fn messages_and_headers_are_masked_by_name() {
    let secrets = Redactor::default();
    assert_masks(|text| secrets.message(text), "at '/?a=1#token=«2»' with password=«a,b» ok");
    assert_eq!(secrets.header("Authorization", "Bearer x"), MASK);
    assert_eq!(secrets.header("Access-Control-Allow-Credentials", "true"), "true");
}

#[test]
fn fuzz_masking() {
    let secrets = Redactor::with_parameters(vec!["id".to_owned()]);
    secrets.add_password("a \"é\" & c");
    secrets.add_named("ONE", "abel");
    axref_fuzz::text(&DOCUMENTS, |text| {
        [secrets.url(text), secrets.body(text), secrets.message(text)].iter().any(|it| it != text)
    });
}
