//! The kinds of server that can be spoken to, and what is usual for each.

crate::named_enum! {
    pub enum Provider {
        OpenAi = "openai",
        Anthropic = "anthropic",
        DeepSeek = "deepseek",
        OpenRouter = "openrouter",
        Gemini = "gemini",
        Ollama = "ollama",
        LlamaCpp = "llama.cpp",
        /// Any other server with OpenAI's chat completions.
        Compatible = "compatible",
    }
}

impl Provider {
    pub fn url(self) -> Option<&'static str> {
        Some(match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::DeepSeek => "https://api.deepseek.com/v1",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com/v1beta/openai",
            Self::Ollama => "http://localhost:11434",
            Self::LlamaCpp => "http://localhost:8080/v1",
            Self::Compatible => return None,
        })
    }

    /// Where its users usually keep their key.
    pub fn key_variable(self) -> Option<&'static str> {
        Some(match self {
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::DeepSeek => "DEEPSEEK_API_KEY",
            Self::OpenRouter => "OPENROUTER_API_KEY",
            Self::Gemini => "GEMINI_API_KEY",
            Self::Ollama | Self::LlamaCpp | Self::Compatible => return None,
        })
    }

    /// Whether `url` is on the provider's own host.
    pub fn is_at(self, url: &str) -> bool {
        self.url().is_some_and(|own| origin(own).eq_ignore_ascii_case(origin(url)))
    }

    /// Many servers use llama.cpp's port, so only Ollama is known by its own.
    pub fn of_url(url: &str) -> Self {
        let hosted = Self::ALL.iter().find(|one| one.key_variable().is_some() && one.is_at(url));
        hosted.copied().unwrap_or(if origin(url).ends_with(":11434") { Self::Ollama } else { Self::Compatible })
    }
}

fn origin(url: &str) -> &str {
    url.match_indices('/').nth(2).map_or(url, |(end, _)| &url[..end])
}

crate::named_enum! {
    pub enum Thinking {
        /// As the model does when it is not told.
        Auto = "auto",
        Off = "off",
        Low = "low",
        Medium = "medium",
        High = "high",
    }
}

crate::named_enum! {
    /// How a server is told that the reply must be JSON.
    pub enum JsonMode {
        Schema = "schema",
        Object = "object",
        Off = "off",
    }
}

crate::named_enum! {
    pub enum LimitField {
        MaxTokens = "max_tokens",
        MaxCompletionTokens = "max_completion_tokens",
    }
}
