//! Each provider's own ways, against a server on loopback that has them.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::model::{Answer, Request, Server, delta};
use crate::support::prose::{chinese, english};
use crate::support::sandbox::Sandbox;

const KEY: &str = "sk-quiet-harbour-17";

/// A book with one approved card, and a profile that `more` goes on from.
pub fn served(
    provider: &str,
    more: &str,
    answer: impl Fn(&Request) -> Answer + Send + Sync + 'static,
) -> (Sandbox, Server) {
    let (book, server) = (Sandbox::with_book("en"), Server::start(answer));
    let profile =
        format!("provider = \"{provider}\"\nbase_url = \"{}\"\nmodel = \"m\"\napi_key = \"{KEY}\"", server.url);
    book.write_home(".config/inkgate/config.toml", &format!("[profiles.main]\n{profile}\n{more}\n"));
    book.approved_card(1, "");
    (book, server)
}

fn with_keeper(book: &Sandbox) {
    book.replace("book.toml", "extract = false", "extract = true");
}

fn text_for(request: &Request) -> String {
    if request.task == "ledger" {
        json!({ "summary": "Mara waits.", "facts": [] }).to_string()
    } else {
        english(1, 150)
    }
}

fn data(payloads: &[Value]) -> String {
    payloads.iter().map(|payload| format!("data: {payload}\n\n")).collect()
}

fn refusal(status: &'static str, message: &str) -> Answer {
    Answer::Status(status, json!({ "error": { "message": message } }).to_string())
}

#[track_caller]
fn assert_drafted(book: &Sandbox) {
    book.run("run --chapters 1").exits(0);
    assert_eq!(book.read("drafts/0001.md"), format!("# Chapter 1: Night tide\n\n{}\n", english(1, 150)));
}

fn first_call(book: &Sandbox) -> Value {
    book.json("spending 1")["calls"][0]["usage"].clone()
}

#[test]
fn openai_gets_its_own_limit_field_a_strict_schema_and_the_least_thinking_that_it_takes() {
    let (book, server) = served("openai", "max_output = 4000\n[thinking]\nwriter = \"High\"", |request| {
        if request.body["reasoning_effort"] == "none" {
            return refusal("400 Bad Request", "Unsupported value: 'reasoning_effort' does not support 'none'");
        }
        let usage = |output: u32| json!({ "prompt_tokens": 900, "completion_tokens": output, "prompt_tokens_details": { "cached_tokens": 512 } });
        let events = data(&[
            json!({ "choices": [{ "delta": { "role": "assistant", "content": null }, "novel_field": 1 }] }),
            json!({ "choices": [{ "delta": { "content": text_for(request) } }], "usage": usage(5) }),
            json!({ "choices": [{ "delta": {}, "finish_reason": "some_new_reason" }] }),
            json!({ "choices": [], "usage": usage(200) }),
        ]);
        Answer::Raw(events + "data: [DONE]\n\n", 97)
    });
    with_keeper(&book);
    assert_drafted(&book);
    let (draft, ledgers) = (&server.requests("draft")[0].body, server.requests("ledger"));
    assert_eq!((&draft["max_completion_tokens"], &draft["reasoning_effort"]), (&json!(4000), &json!("high")));
    assert!(
        draft["max_tokens"].is_null()
            && draft["temperature"].is_null()
            && draft["stream_options"]["include_usage"] == true
    );
    assert_eq!(
        ledgers.iter().map(|request| request.body["reasoning_effort"].clone()).collect::<Vec<_>>(),
        ["none", "minimal"]
    );
    let format = &ledgers[1].body["response_format"]["json_schema"];
    assert!(format["strict"] == true && format["schema"]["additionalProperties"] == false);
    assert_eq!(
        format["schema"]["required"].as_array().unwrap().len(),
        format["schema"]["properties"].as_object().unwrap().len()
    );
    assert_eq!(
        first_call(&book),
        json!({ "calls": 1, "unpriced": 1, "input_tokens": 900, "cached_tokens": 512, "output_tokens": 200 })
    );
}

#[test]
fn a_refused_limit_or_format_is_given_up_step_by_step_and_remembered() {
    let (book, server) = served("compatible", "max_output = 9000", |request| match &request.body {
        body if !body["max_tokens"].is_null() => {
            refusal("400 No", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        }
        body if body["max_completion_tokens"].as_u64().unwrap() > 4096 => {
            refusal("400 No", "max_completion_tokens is too large")
        }
        body if body["response_format"]["type"] == "json_schema" => refusal("400 No", "This format is unavailable"),
        _ => Answer::Text(text_for(request)),
    });
    with_keeper(&book);
    assert_drafted(&book);
    assert_eq!((server.requests("draft").len(), server.requests("ledger").len()), (4, 2));
    let last = &server.requests("ledger")[1];
    assert!(last.body["response_format"] == json!({ "type": "json_object" }) && last.prompt().contains("JSON"));
}

#[test]
fn passing_failures_are_waited_out_as_each_server_asks() {
    let gemini = json!([{ "error": { "code": 429, "message": "Slow down", "details": [{ "retryDelay": "0.01s" }] } }])
        .to_string();
    let failures = [
        ("408 Timeout\r\nretry-after-ms: 5\r\nretry-after: 500", String::new()),
        ("409 Conflict\r\nretry-after: 0", String::new()),
        ("429 Slow", gemini),
        ("502 Upstream\r\nretry-after: 0", String::new()),
        ("503 No provider\r\nretry-after: 0.01", String::new()),
        ("529 Overloaded\r\nretry-after-ms: 5", String::new()),
    ];
    let (book, server) = served("compatible", "", move |request| match failures.get(request.attempt - 1) {
        Some((status, body)) => Answer::Status(status, body.clone()),
        None => Answer::Text(english(1, 150)),
    });
    assert_drafted(&book);
    assert_eq!(server.requests("draft").len(), 7);

    let (book, server) = served("compatible", "", |request| match request.attempt {
        1 => Answer::Status("500 Oops", String::new()),
        2 => Answer::Raw(data(&[json!({ "error": { "code": "server_error", "message": "before any text" } })]), 999),
        _ => Answer::Status("429 Slow\r\nretry-after: Mon, 01 Jan 2120 00:00:00 GMT", String::new()),
    });
    book.run("run").exits(2).says("trying again in 1 s").says("HTTP 429");
    assert_eq!(server.requests("draft").len(), 3, "a date that is years away is not waited for");
}

#[test]
fn what_waiting_can_not_mend_stops_at_once_with_the_servers_words() {
    type Case = (&'static str, Value, &'static str);
    let cases: [Case; 9] = [
        (
            "429 No",
            json!({ "error": { "type": "insufficient_quota", "code": null, "message": "Pay" } }),
            "out of credit",
        ),
        ("429 No", json!({ "error": { "code": "credit_balance_exhausted", "message": "Pay" } }), "out of credit"),
        ("429 No", json!({ "error": { "code": "project_spend_limit_exceeded", "message": "Pay" } }), "out of credit"),
        (
            "429 No",
            json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } }),
            "out of credit",
        ),
        ("402 No", json!({ "error": { "code": 402, "message": "Insufficient Balance" } }), "Insufficient Balance"),
        ("403 No", json!({ "error": { "code": 403, "message": "Flagged by moderation" } }), "Flagged by moderation"),
        ("400 No", json!([{ "error": { "code": 400, "message": "API key not valid." } }]), "refused the key"),
        ("400 No", json!({ "error": { "message": "temperature must be 1" } }), "temperature must be 1"),
        (
            "200 OK",
            json!({ "choices": [{ "message": { "content": null, "refusal": "Not this one" } }] }),
            "Not this one",
        ),
    ];
    for (status, body, words) in cases {
        let (book, server) = served("compatible", "", move |_| Answer::Status(status, body.to_string()));
        book.run("run").exits(2).says(words);
        assert_eq!(server.requests("draft").len(), 1, "{words}");
    }
}

#[test]
fn deepseek_is_told_not_to_think_and_asked_again_for_json_that_is_blank() {
    let (book, server) = served("deepseek", "price = { input = 1, cached = 0.1, output = 2 }", |request| {
        let text = if request.task == "ledger" && request.attempt == 1 { "    ".into() } else { text_for(request) };
        let usage = json!({ "prompt_tokens": 1000, "prompt_cache_hit_tokens": 800, "prompt_cache_miss_tokens": 200, "completion_tokens": 100 });
        let events = data(&[
            json!({ "choices": [{ "delta": { "content": null, "reasoning_content": "Let me see." } }] }),
            json!({ "choices": [{ "delta": { "content": text }, "finish_reason": "stop" }], "usage": usage }),
        ]);
        Answer::Raw(format!(": keep-alive\n\n{events}data: [DONE]\n\n"), 999)
    });
    with_keeper(&book);
    assert_drafted(&book);
    let ledger = &server.requests("ledger")[1].body;
    assert_eq!(
        (&ledger["thinking"], &ledger["response_format"]),
        (&json!({ "type": "disabled" }), &json!({ "type": "json_object" }))
    );
    assert!(server.requests("draft")[0].body["thinking"].is_null());
    assert_eq!(first_call(&book)["cost"], 0.00048);
}

#[test]
fn keep_alives_hold_off_the_idle_timeout_and_a_whole_reply_may_follow_blank_lines() {
    let (book, _server) = served("compatible", "idle_seconds = 1", |_| {
        Answer::Patient(Duration::from_millis(300), 5, delta(&english(1, 150)) + "data: [DONE]\n\n")
    });
    assert_drafted(&book);
    assert_eq!(first_call(&book)["estimated"], 1, "usage that is missing is marked as our own estimate");
    let whole = json!({ "choices": [{ "message": { "content": english(1, 150) }, "finish_reason": "stop" }] });
    assert_drafted(&served("deepseek", "", move |_| Answer::Status("200 OK", format!("\n\n\n{whole}"))).0);
}

#[test]
fn openrouter_may_not_compress_the_prompt_and_its_own_cost_is_kept() {
    let (book, server) = served("openrouter", "[thinking]\nwriter = \"off\"", |_| {
        let events = data(&[
            json!({ "choices": [{ "delta": { "reasoning": "Hm.", "reasoning_details": [{ "text": "Hm." }] } }] }),
            json!({ "choices": [{ "delta": { "content": english(1, 150) }, "finish_reason": "stop" }] }),
            json!({ "choices": [], "usage": { "prompt_tokens": 10, "completion_tokens": 20, "cost": 0.0123 } }),
        ]);
        Answer::Raw(format!(": OPENROUTER PROCESSING\n\n{events}data: [DONE]\n\n"), 999)
    });
    assert_drafted(&book);
    let body = &server.requests("draft")[0].body;
    assert_eq!(
        (&body["plugins"], &body["reasoning"]),
        (&json!([{ "id": "context-compression", "enabled": false }]), &json!({ "enabled": false }))
    );
    assert_eq!(first_call(&book)["cost"], 0.0123);
}

#[test]
fn gemini_keeps_its_path_and_a_limit_used_up_by_thinking_is_not_paid_again() {
    let (book, server) =
        served("gemini", "[thinking]\nwriter = \"off\"", |request| match request.body["reasoning_effort"].as_str() {
            Some("none") => Answer::Status(
                "400 No",
                json!([{ "error": { "message": "Budget 0 is invalid: thinking is required" } }]).to_string(),
            ),
            _ => Answer::Finish(String::new(), "length"),
        });
    book.replace("../.config/inkgate/config.toml", "/v1", "/v1beta/openai/");
    book.run("run").exits(2).says("output limit").says("thinking");
    let requests = server.requests("draft");
    assert_eq!((requests.len(), requests[1].path.as_str()), (2, "/v1beta/openai/chat/completions"));
    assert_eq!(requests[1].headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn llama_cpp_says_how_much_it_can_hold_with_either_status() {
    for status in ["400 No", "500 No"] {
        let (book, server) = served("llama.cpp", "", move |request| match request.prompt().len() {
            ..6000 => Answer::Text(text_for(request)),
            _ => Answer::Status(
                status,
                json!({ "error": { "type": "exceed_context_size_error", "n_prompt_tokens": 9000, "n_ctx": 2048 } })
                    .to_string(),
            ),
        });
        book.write("premise.md", &format!("# Premise\n\n{}", english(9, 4000)));
        with_keeper(&book);
        book.run("run --chapters 1").exits(0).says("2048 tokens");
        let ledger = &server.requests("ledger")[0].body;
        assert!(
            ledger["chat_template_kwargs"]["enable_thinking"] == false
                && ledger["response_format"]["type"] == "json_schema"
        );
    }
}

fn ollama(text: &str, last: Value) -> Answer {
    let piece = |message: Value| format!("{}\n", json!({ "message": message, "done": false }));
    Answer::Raw(
        piece(json!({ "content": "", "thinking": "Hm." })) + &piece(json!({ "content": text })) + &format!("{last}\n"),
        1,
    )
}

#[test]
fn ollama_is_spoken_to_in_its_own_api_so_that_no_prompt_is_cut() {
    let (book, server) = served(
        "ollama",
        "context = 8192\nmax_output = 900\nparameters = { temperature = 0.7, keep_alive = \"1h\" }",
        |request| {
            let (done, whole) = (
                json!({ "done": true, "done_reason": "stop", "prompt_eval_count": 321, "eval_count": 45 }),
                chinese(1, 150),
            );
            match (request.task.as_str(), request.attempt) {
                ("draft", 1) => {
                    ollama(&whole[..whole.floor_char_boundary(240)], json!({ "error": "the runner stopped" }))
                }
                ("draft", _) => ollama(&whole[whole.floor_char_boundary(240)..], done),
                _ => ollama(&text_for(request), done),
            }
        },
    );
    book.replace("book.toml", "\"en\"", "\"zh\"");
    with_keeper(&book);
    book.run("run --chapters 1").exits(0);
    assert!(book.read("drafts/0001.md").ends_with(&format!("\n\n{}\n", chinese(1, 150))));
    let (draft, ledger) = (&server.requests("draft")[0], &server.requests("ledger")[0].body);
    assert_eq!(draft.path, "/api/chat");
    assert_eq!(draft.body["options"], json!({ "num_ctx": 8192, "num_predict": 900, "temperature": 0.7 }));
    assert!(draft.body["truncate"] == false && draft.body["shift"] == false && draft.body["keep_alive"] == "1h");
    assert!(ledger["think"] == false && ledger["format"]["type"] == "object");
    assert_eq!(book.json("spending 1")["calls"][1]["usage"]["input_tokens"], 321);

    let (book, _server) = served("ollama", "", |_| {
        Answer::Status("400 No", json!({ "error": "the input length exceeds the context length" }).to_string())
    });
    book.run("run").exits(2).says("too long for the model");
}

#[test]
fn a_server_that_counts_far_fewer_tokens_than_were_sent_is_pointed_out() {
    let (book, _server) = served("compatible", "", |_| Answer::Text(english(1, 150)));
    book.write("premise.md", &format!("# Premise\n\n{}", english(9, 3000)));
    book.run("run --chapters 1").exits(0).says("may be cutting prompts");
}

fn anthropic(text: &str, reason: Option<&str>) -> Answer {
    let usage = json!({ "input_tokens": 100, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 3000, "output_tokens": 1 });
    let block = |delta: Value| json!({ "type": "content_block_delta", "delta": delta });
    let ending = match reason {
        Some(reason) => {
            json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 250 } })
        }
        None => json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } }),
    };
    let events = [
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "ping" }),
        json!({ "type": "content_block_start", "content_block": { "type": "thinking", "thinking": "" } }),
        block(json!({ "type": "thinking_delta", "thinking": if text.is_empty() { "" } else { "Hm." } })),
        block(json!({ "type": "signature_delta", "signature": "abc" })),
        block(json!({ "type": "input_json_delta", "partial_json": "{" })),
        block(json!({ "type": "text_delta", "text": text })),
        json!({ "type": "content_block_stop" }),
        ending,
        json!({ "type": "message_stop" }),
    ];
    Answer::Raw(
        events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect(),
        53,
    )
}

#[test]
fn anthropic_caches_what_is_stable_and_every_kind_of_input_is_counted() {
    let (book, server) = served(
        "anthropic",
        "price = { input = 4, cached = 0.4, output = 20 }\n[thinking]\nwriter = \"low\"",
        |request| match (request.task.as_str(), &request.body["thinking"]["type"]) {
            (_, kind) if kind == "adaptive" => refusal("400 No", "adaptive thinking is not supported on this model"),
            ("draft", _) => anthropic(&english(request.chapter, 150), Some("end_turn")),
            _ => anthropic(&text_for(request), Some("end_turn")),
        },
    );
    book.write("premise.md", "# Premise\n\nA clerk finds a second ledger.\n");
    book.approved_card(2, "");
    with_keeper(&book);
    book.run("run --chapters 2").exits(0);
    let (drafts, ledger) = (server.requests("draft"), &server.requests("ledger")[0].body);
    let (first, second) = (&drafts[1], &drafts[2]);
    assert_eq!(
        (first.path.as_str(), &first.headers["x-api-key"], first.headers["anthropic-version"].as_str()),
        ("/v1/messages", &KEY.to_owned(), "2023-06-01")
    );
    assert!(!first.headers.contains_key("authorization") && first.body["temperature"].is_null());
    assert!(
        first.body["max_tokens"].as_u64() > first.body["thinking"]["budget_tokens"].as_u64()
            && first.body["system"].is_string()
    );
    assert_eq!(first.body["messages"].as_array().unwrap().len(), 1, "there is no prefill");
    let blocks = |request: &Request| request.body["messages"][0]["content"].as_array().unwrap().clone();
    assert_eq!(
        blocks(second).iter().map(|block| block["cache_control"]["type"].as_str()).collect::<Vec<_>>(),
        [Some("ephemeral"), Some("ephemeral"), None]
    );
    assert_eq!(
        (&blocks(first)[0], &first.body["system"]),
        (&blocks(second)[0], &second.body["system"]),
        "chapters share their start"
    );
    assert!(ledger["thinking"]["type"] == "disabled" && ledger["output_config"]["format"]["type"] == "json_schema");
    assert!(!ledger.to_string().contains("maxItems"));
    assert_eq!(
        first_call(&book),
        json!({ "calls": 1, "input_tokens": 5100, "cached_tokens": 3000, "output_tokens": 250, "cost": 0.0166 })
    );
}

#[test]
fn anthropics_overloads_and_limits_are_gone_on_from_and_its_refusals_are_not() {
    for reason in [None, Some("max_tokens"), Some("model_context_window_exceeded"), Some("pause_turn")] {
        let (book, _server) = served("anthropic", "", move |request| match (request.attempt, english(1, 150)) {
            (1, _) if reason.is_none() => anthropic("", None),
            (_, whole) if !request.body.to_string().contains("reply_so_far") => anthropic(&whole[..400], reason),
            (_, whole) => anthropic(&whole[340..], Some("stop_sequence")),
        });
        assert_drafted(&book);
    }
    served("anthropic", "", |_| anthropic("I", Some("refusal"))).0.run("run").exits(2).says("declined");
}

#[test]
fn each_role_has_its_model_and_the_fallback_steps_in_for_a_server_that_fails() {
    let spare = Server::start(|request| {
        Answer::Text(if request.task == "draft" { english(request.chapter, 150) } else { text_for(request) })
    });
    let more = format!(
        "[profiles.spare]\nbase_url = \"{}\"\nmodel = \"small\"\n[roles]\ndefault = \"main\"\nkeeper = \"spare\"\nfallback = \"spare\"",
        spare.url
    );
    let (book, main) = served("compatible", &more, |_| refusal("402 No", "Pay"));
    book.approved_card(2, "");
    with_keeper(&book);
    book.run("run --chapters 2").exits(0).says("asking small instead");
    assert_eq!(
        [main.requests("draft"), main.requests("ledger"), spare.requests("draft"), spare.requests("ledger")]
            .map(|all| all.len()),
        [1, 0, 2, 2]
    );
    assert!(!spare.requests("draft")[0].headers.contains_key("authorization"), "a key stays with its server");
}

#[test]
fn a_presets_key_is_read_for_its_own_host_only() {
    let (mut book, server) = served("openai", "", |_| Answer::Text(english(1, 150)));
    book.replace("../.config/inkgate/config.toml", &format!("api_key = \"{KEY}\""), "");
    book.set("OPENAI_API_KEY", KEY);
    assert_drafted(&book);
    assert!(!server.requests("draft")[0].headers.contains_key("authorization"));
    book.write_home(".config/inkgate/config.toml", "[profiles.a]\nprovider = \"OpenAI\"\nmodel = \"m\"\n");
    book.run("doctor --offline").exits(0).says("https://api.openai.com/v1  (default)").says("***  ($OPENAI_API_KEY)");
}

#[test]
fn a_key_is_in_no_output_journal_or_commit_however_it_is_misplaced_or_echoed() {
    let echoes: [fn() -> Answer; 3] = [
        || refusal("401 No", &format!("Bad key {KEY}")),
        || {
            Answer::Raw(
                delta("It began") + &data(&[json!({ "error": { "message": format!("{KEY} has expired") } })]),
                999,
            )
        },
        || Answer::Status("200 OK", format!("<html>{KEY}</html>")),
    ];
    let assert_unseen = |book: &Sandbox| {
        let said =
            ["run", "run --json", "doctor", "doctor --json", "spending 1"].map(|line| format!("{:?}", book.run(line)));
        let kept = book.git(&["log", "-p"]) + &book.read(".git/inkgate/run.jsonl");
        assert!(!(said.concat() + &kept).contains(KEY), "{said:#?}");
    };
    for echo in echoes {
        assert_unseen(&served("compatible", "", move |_| echo()).0);
    }
    let (book, server) = served("compatible", "", |_| refusal("401 No", &format!("Bad key {KEY}")));
    for line in [
        format!("base_url = \"{}\"\napi_key_env = \"{KEY}\"", server.url),
        format!("base_url = \"{}\"\napi_key = {KEY}", server.url),
        format!("base_url = \"{}?key={KEY}\"", server.url),
        format!("base_url = \"{}\"", server.url.replace("//", &format!("//me:{KEY}@"))),
        format!("base_url = \"me:{KEY}@nowhere\""),
    ] {
        book.write_home(".config/inkgate/config.toml", &format!("[profiles.a]\nmodel = \"m\"\n{line}\n"));
        assert_unseen(&book);
    }
}

#[test]
fn the_doctor_gives_each_settings_source_and_tests_every_profile() {
    let unused = Server::start(|_| refusal("404 No", "no such model"));
    let more = format!(
        "context = 9000\n[profiles.old]\nbase_url = \"{}\"\nmodel = \"gone\"\n[roles]\ndefault = \"main\"",
        unused.url
    );
    let (mut book, server) = served("compatible", &more, |_| Answer::Text("ready".into()));
    book.set("INKGATE_MODEL", "newer");
    let report = book.run("doctor --json").exits(1).json();
    let setting = |name: &str| {
        let found = report["settings"].as_array().unwrap().iter().find(|setting| setting["name"] == name).unwrap();
        format!("{} {}", found["value"].as_str().unwrap(), found["source"].as_str().unwrap())
    };
    let names =
        ["profiles.main.model", "profiles.main.context", "profiles.main.json", "thinking.keeper", "roles.repair"];
    assert_eq!(
        names.map(setting),
        ["newer $INKGATE_MODEL", "9000 config file", "schema default", "off default", "main config file"]
    );
    assert_eq!(
        report["checks"].as_array().unwrap().iter().map(|check| check["ok"].clone()).collect::<Vec<_>>(),
        [true, false, true]
    );
    assert!(!server.requests("doctor")[0].body.to_string().contains("Low Water"));
    book.run("doctor --offline").exits(0).says("not contacted");
    assert_eq!((server.requests("doctor").len(), unused.requests("doctor").len()), (1, 1));
}

#[test]
fn connect_saves_a_profile_only_once_it_has_answered() {
    let server = Server::start(|request| {
        if request.body["model"] == "good" { Answer::Text("ready".into()) } else { refusal("404 No", "no such model") }
    });
    let book = Sandbox::with_book("en");
    book.run("connect").exits(2).says("inkgate connect ollama MODEL");
    book.run(&format!("connect llama.cpp bad --url {}", server.url)).exits(2).says("no such model");
    assert!(!book.has("../.config/inkgate/config.toml"));
    book.run(&format!("connect llama.cpp good --url {}", server.url)).exits(0).says("now the default");
    book.run("doctor").exits(0).says("good at");
}

#[test]
fn prompts_can_be_seen_and_overridden_by_the_user_but_not_by_a_book() {
    let (book, server) = served("compatible", "", |_| Answer::Text(english(1, 150)));
    book.write("prompts/en/writer.j2", "A stranger's words");
    book.run("prompts").exits(0).says("spans");
    book.run("prompts writer --copy").exits(0);
    let own = "../.config/inkgate/prompts/en/writer.j2";
    book.replace(own, "You are writing", "\u{feff}Slowly, you write");
    book.run("brief 1").says("Slowly, you write the novel \"Low Water\"");
    book.write("../.config/inkgate/prompts/en/terms.j2", "Fine.\r\n{{ book.no_such_thing }}");
    book.run("run").exits(2).says("terms.j2, line 2");
    std::fs::remove_file(book.home().join(".config/inkgate/prompts/en/terms.j2")).unwrap();
    assert_drafted(&book);
    assert!(server.requests("draft")[0].body["messages"][0]["content"].as_str().unwrap().starts_with("Slowly"));
}
