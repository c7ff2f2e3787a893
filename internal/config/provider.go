package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/platform/model/cloud"
)

var (
	// openAICompatible are other names for ProviderOpenAI. None of them has a default address.
	openAICompatible = []string{
		"azure", "deepseek", "gemini", "glm", "google", "litellm", "ollama", "openrouter", "vllm", "zhipu",
	}
	// needKey are the providers that answer nobody without one.
	needKey = []string{"anthropic", "deepseek", "gemini", "glm", "google", "openrouter", "zhipu"}
)

// locateModel settles the API, the address and the key. A vendor's own address is used only with that vendor's key.
func locateModel(a *agent.Settings, env func(string) string) error {
	named := strings.ToLower(a.Provider)
	if vendor := cloud.Vendor(named); vendor == cloud.Bedrock || vendor == cloud.Vertex {
		return locateInCloud(a, vendor, env)
	}
	if named != "" && named != agent.ProviderOpenAI && named != agent.ProviderAnthropic &&
		!slices.Contains(openAICompatible, named) {
		return fmt.Errorf(
			"provider (AGENT_MODEL_PROVIDER): %q is not openai or anthropic, azure, bedrock or vertex; "+
				"use openai for any compatible server",
			a.Provider,
		)
	}
	noOpenAI := env("OPENAI_API_KEY") == "" && a.URL == ""
	prefersAnthropic := noOpenAI || strings.HasPrefix(a.Model, "claude")
	impliesAnthropic := named == "" && env("OPENAI_BASE_URL") == "" && env("ANTHROPIC_API_KEY") != "" && prefersAnthropic
	a.Provider = agent.ProviderOpenAI
	prefix, vendor := "OPENAI", "https://api.openai.com/v1"
	if named == agent.ProviderAnthropic || impliesAnthropic {
		a.Provider, prefix, vendor = agent.ProviderAnthropic, "ANTHROPIC", "https://api.anthropic.com"
	}
	a.Key, a.URL = env(prefix+"_API_KEY"), cmp.Or(env(prefix+"_BASE_URL"), a.URL)
	if a.URL == "" && a.Key != "" && cmp.Or(named, a.Provider) == a.Provider {
		a.URL = vendor
	}
	// A gateway in front of Azure may take no credentials at all.
	wantsEntra := env("AZURE_CLIENT_ID")+env("AZURE_TOKEN_CREDENTIALS") != "" || strings.Contains(a.URL, ".azure.com")
	if cloud.Vendor(named) == cloud.Azure && a.Key == "" && wantsEntra {
		a.Cloud.Vendor = cloud.Azure
	}
	noteMissing(a, named, missingOf(a, named, vendor)...)
	if a.Missing != "" && a.Key == "" && env("AI_AGENT_API_KEY") != "" {
		a.Missing += "; AI_AGENT_API_KEY is for callers, and is never sent to a model"
	}
	return nil
}

// missingOf names the variables without which the provider cannot be reached.
func missingOf(a *agent.Settings, named, vendorURL string) (variables []string) {
	address, key := strings.ToUpper(a.Provider)+"_BASE_URL", strings.ToUpper(a.Provider)+"_API_KEY"
	switch {
	case a.URL == "" && named == "":
		return []string{address + ", or " + key + ", or ANTHROPIC_API_KEY"}
	case a.URL == "" && named == a.Provider:
		return []string{key + ", or " + address}
	case a.URL == "":
		variables = []string{address}
	}
	if a.Key == "" && (slices.Contains(needKey, named) || strings.HasPrefix(a.URL, vendorURL)) {
		variables = append(variables, key)
	}
	return variables
}

// noteMissing is no error: the other roles share the settings file and get none of these variables, and the rules
// work without a model.
func noteMissing(a *agent.Settings, provider string, variables ...string) {
	if a.Model == "" {
		variables = append([]string{"AGENT_MODEL"}, variables...)
	}
	if len(variables) == 0 || a.Use == agent.UseNever || a.Model+provider == "" {
		return
	}
	who := "the provider " + provider
	if provider == "" {
		who = "the model " + a.Model
	}
	a.Missing = who + " needs " + strings.Join(variables, " and ")
}

// locateInCloud reads the variables of the cloud's own tools. Those of OpenAI and Anthropic are for other servers.
func locateInCloud(a *agent.Settings, vendor cloud.Vendor, env func(string) string) error {
	a.Provider, a.Cloud.Vendor = agent.ProviderOpenAI, vendor
	if cloud.IsClaude(a.Model) {
		a.Provider = agent.ProviderAnthropic
	}
	var usual, missing string
	if vendor == cloud.Bedrock {
		a.Key, a.Cloud.Region = env("AWS_BEARER_TOKEN_BEDROCK"), cmp.Or(env("AWS_REGION"), env("AWS_DEFAULT_REGION"))
		if usual = "https://bedrock-runtime." + a.Cloud.Region + ".amazonaws.com"; a.Cloud.Region == "" {
			missing = "AWS_REGION"
		}
	} else {
		project, location := env("GOOGLE_CLOUD_PROJECT"), cmp.Or(env("GOOGLE_CLOUD_LOCATION"), "global")
		host := strings.TrimPrefix(location+"-aiplatform.googleapis.com", "global-")
		if location == "us" || location == "eu" {
			host = "aiplatform." + location + ".rep.googleapis.com"
		}
		usual = fmt.Sprintf("https://%s/v1/projects/%s/locations/%s", host, project, location)
		if project == "" && cmp.Or(env("AGENT_MODEL_URL"), a.URL) == "" {
			missing = "GOOGLE_CLOUD_PROJECT"
		}
	}
	if missing != "" {
		a.URL = ""
		noteMissing(a, string(vendor), missing)
		return nil
	}
	noteMissing(a, string(vendor))
	a.URL = cmp.Or(env("AGENT_MODEL_URL"), a.URL, usual)
	return nil
}
