//! `inkgate mcp`. Its tools are commands that are given no [`crate::story::Author`], so nothing that is
//! the author's can be done through it.

mod tools;

use std::cell::RefCell;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::{Context, Exit, Output, output};
use crate::agent::process;
use crate::failed;
use crate::message::{AtPath, Result};
use crate::store::Store;

const INSTRUCTIONS: &str = "This is one novel. Call status to see what is next, and brief before writing a chapter. \
    Code judges all chapter text: check is free and changes nothing, while each resubmission of a blocked draft uses up \
    its repair budget. Only the author approves cards, accepts drafts, applies proposals and unlocks gates.";

struct Server {
    store: Store,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |tool: &tools::Tool| {
            let hints = ToolAnnotations::new().read_only(!tool.writes).destructive(false).open_world(false);
            Tool::new(tool.name, tool.about, Arc::new(tool.schema())).with_annotations(hints)
        };
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::ALL.iter().find(|tool| tool.name == request.name);
        let tool =
            tool.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool called {}", request.name), None))?;
        let (store, arguments) = (self.store.clone(), Value::Object(request.arguments.unwrap_or_default()));
        let call = move || {
            let out = Output { kept: Some(RefCell::default()), ..output(true) };
            let context =
                Context { book: store.root(), out, author: None, yes: false, store: Arc::new(store.clone().into()) };
            let outcome = (tool.run)(&context, &tools::Arguments(arguments));
            if tool.writes {
                process::pack_when_due(&store);
            }
            match outcome {
                Ok(_) => CallToolResult::structured(context.out.kept.map(RefCell::into_inner).unwrap_or_default()),
                Err(error) => CallToolResult::error(vec![ContentBlock::text(
                    json!({ "error": context.out.error_json(&error) }).to_string(),
                )]),
            }
        };
        tokio::task::spawn_blocking(call)
            .await
            .map(Into::into)
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
    }
}

pub(super) fn serve(store: Store) -> Result<Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().at(store.root())?;
    let served = runtime.block_on(async {
        let service = Server { store }.serve(rmcp::transport::stdio()).await.map_err(|cause| cause.to_string())?;
        service.waiting().await.map_err(|cause| cause.to_string())
    });
    served.map(|_| Exit::Done).map_err(|cause| failed!("error.mcp", cause = cause))
}
