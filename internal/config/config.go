// Package config reads the settings file and the environment.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"log/slog"
	"net"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"

	"inquest.dev/inquest/internal/agent"
	"inquest.dev/inquest/internal/approval"
	"inquest.dev/inquest/internal/evidence/collect/live"
	"inquest.dev/inquest/internal/gateway/webhook"
	"inquest.dev/inquest/internal/intake"
	"inquest.dev/inquest/internal/notify"
	"inquest.dev/inquest/internal/platform/archive"
	"inquest.dev/inquest/internal/platform/duration"
	"inquest.dev/inquest/internal/platform/promql"
	"inquest.dev/inquest/internal/platform/telemetry"
	"inquest.dev/inquest/internal/recovery"
)

// DefaultAddr is where a role serves HTTP unless told otherwise.
const DefaultAddr = ":8080"

// Config is every setting. One file serves all roles; each reads its own part.
type Config struct {
	// Addr is where a role serves HTTP.
	Addr          string   `json:"addr"`
	LogLevel      LogLevel `json:"logLevel"`
	live.Settings `json:",inline"`
	Executor      approval.Limits  `json:"executor"`
	Recovery      Recovery         `json:"recovery"`
	Retention     Retention        `json:"retention"`
	Archive       archive.Settings `json:"archive"`
	Agent         agent.Settings   `json:"agent"`

	// ClusterName names this cluster in messages, pages, artifacts and postmortems.
	ClusterName string `json:"clusterName"`
	// WatchNamespaces, with the operator's own, are all that the roles serve. With none, they serve the cluster.
	WatchNamespaces []string          `json:"watchNamespaces"`
	Neighbours      Neighbours        `json:"neighbours"`
	Journal         Journal           `json:"journal"`
	Tracing         telemetry.Tracing `json:"tracing"`

	Sources       webhook.Sources     `json:"sources"`
	Alerts        intake.Settings     `json:"alerts"`
	Notifications notify.Destinations `json:"notifications"`
	Service       Service             `json:"service"`

	// WebhookToken comes from INQUEST_WEBHOOK_TOKEN alone, to keep it out of ConfigMaps.
	WebhookToken string `json:"-"`
}

// Recovery says how recovery is verified.
type Recovery struct {
	// Hold is how long every check must pass without a break.
	Hold Duration `json:"hold"`
	// Timeout is how long after a change the checks may fail before the Investigation is escalated.
	Timeout Duration `json:"timeout"`
	// Watch is how long after a recovery the subject is checked for a relapse.
	Watch Duration `json:"watch"`
	// WatchInterval is the time between those checks.
	WatchInterval Duration `json:"watchInterval"`
	// Checks are PromQL queries by name. One passes when it returns data.
	Checks map[string]string `json:"checks"`
}

// Rules are the times, as the investigator takes them.
func (r Recovery) Rules() recovery.Rules {
	return recovery.Rules{
		Hold: r.Hold.Duration, Timeout: r.Timeout.Duration,
		Watch: r.Watch.Duration, WatchInterval: r.WatchInterval.Duration,
	}
}

// Retention says how long finished records are kept, and how many in each namespace.
type Retention struct {
	Investigations    Duration `json:"investigations"`
	MaxInvestigations int      `json:"maxInvestigations"`
	Postmortems       Duration `json:"postmortems"`
	MaxPostmortems    int      `json:"maxPostmortems"`
	Records           Duration `json:"records"`
	MaxRecords        int      `json:"maxRecords"`
}

// Duration is written as in 90s or 1h30m.
type Duration = duration.Positive

// LogLevel is the least serious level that is logged.
type LogLevel slog.Level

// Level makes a LogLevel a slog.Leveler.
func (l LogLevel) Level() slog.Level { return slog.Level(l) }

// UnmarshalJSON fails with a type error, as Duration's does.
func (l *LogLevel) UnmarshalJSON(data []byte) error {
	if (*slog.Level)(l).UnmarshalJSON(data) != nil {
		return &json.UnmarshalTypeError{Value: string(data), Type: reflect.TypeFor[LogLevel]()}
	}
	return nil
}

// Load reads the file, if a path is given, and then the environment. An error names the bad key.
func Load(path string) (*Config, error) {
	config := &Config{
		Addr:    DefaultAddr,
		Service: DefaultService(),
		Agent:   agent.DefaultSettings(),
		Recovery: Recovery{
			Hold: Duration{Duration: time.Minute}, Timeout: Duration{Duration: 10 * time.Minute},
			Watch: Duration{Duration: 15 * time.Minute}, WatchInterval: Duration{Duration: 30 * time.Second},
		},
		Journal:    Journal{Enabled: true},
		Neighbours: Neighbours{Follow: true, MaxLeadersPerHour: 10},
		Retention: Retention{
			Investigations: Duration{Duration: 7 * 24 * time.Hour}, MaxInvestigations: 10000,
			Postmortems: Duration{Duration: 365 * 24 * time.Hour}, MaxPostmortems: 500,
			Records: Duration{Duration: 100 * 24 * time.Hour}, MaxRecords: 5000,
		},
	}
	if path != "" {
		data, err := readFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading the settings: %w", err)
		}
		if err := config.decodeFile(path, data); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	// A Secret made from a file often ends in a newline, which no header can carry.
	config.WebhookToken = strings.TrimSpace(os.Getenv("INQUEST_WEBHOOK_TOKEN"))
	config.ApplyEnv(os.Getenv)
	config.Archive.ApplyEnv(os.Getenv)
	config.Tracing.ApplyEnv(os.Getenv)
	if err := config.applyServiceEnv(os.Getenv); err != nil {
		return nil, fmt.Errorf("bad setting %w", err)
	}
	if err := loadAgent(&config.Agent, os.Getenv, config.Egress); err != nil {
		return nil, fmt.Errorf("bad setting %w", err)
	}
	if err := config.validate(); err != nil {
		return nil, fmt.Errorf("bad setting %w", err)
	}
	return config, nil
}

func (c *Config) decode(data []byte, toJSON func([]byte) ([]byte, error)) error {
	document, err := toJSON(data)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(document, c)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mistyped.Field == "" {
			return fmt.Errorf("expected keys and values, not a %s", mistyped.Value)
		}
		return fmt.Errorf("bad setting %s: expected %s, not %s",
			keyOf(mistyped.Field), describe(mistyped.Type), mistyped.Value)
	}
	return errors.Join(append(unknown, err)...)
}

// keyOf drops from a path the names of embedded structs, which the file does not show.
func keyOf(path string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(path, "."), token.IsExported), ".")
}

func describe(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[Duration]():
		return "a positive duration such as 90s"
	case t == reflect.TypeFor[LogLevel]():
		return "debug, info, warn or error"
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return "keys and values"
	case t.Kind() == reflect.Slice:
		return "a list"
	}
	return t.Kind().String()
}

var clusterName = regexp.MustCompile(`^[\w.:/@-]{0,63}$`)

func (c *Config) validate() error {
	if _, _, err := net.SplitHostPort(c.Addr); err != nil {
		return fmt.Errorf("addr: %w", err)
	}
	if !clusterName.MatchString(c.ClusterName) {
		return fmt.Errorf("clusterName: expected up to 63 letters, digits and . _ : / @ -, not %.80q", c.ClusterName)
	}
	for _, namespace := range c.WatchNamespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("watchNamespaces: %q is not the name of a namespace", namespace)
		}
	}
	if most := c.Neighbours.MaxLeadersPerHour; most < 0 {
		return fmt.Errorf("neighbours.maxLeadersPerHour: must not be negative, as %d is", most)
	}
	if err := c.Service.validate(); err != nil {
		return fmt.Errorf("service.%w", err)
	}
	if err := c.Executor.Validate(); err != nil {
		return fmt.Errorf("executor.%w", err)
	}
	for key, most := range map[string]int{
		"maxInvestigations": c.Retention.MaxInvestigations, "maxPostmortems": c.Retention.MaxPostmortems,
		"maxRecords": c.Retention.MaxRecords,
	} {
		if most < 1 {
			return fmt.Errorf("retention.%s: must be positive, not %d", key, most)
		}
	}
	for name, query := range c.Recovery.Checks {
		if err := promql.Check(recovery.Query(query, "workload")); err != nil {
			return fmt.Errorf("recovery.checks.%s: %w", name, err)
		}
	}
	if err := c.Archive.Validate(c.Egress); err != nil {
		return fmt.Errorf("archive.%w", err)
	}
	if err := c.Sources.Validate(); err != nil {
		return fmt.Errorf("sources%w", err)
	}
	if err := c.Alerts.Validate(); err != nil {
		return fmt.Errorf("alerts.%w", err)
	}
	if err := c.Notifications.Validate(c.Egress); err != nil {
		return fmt.Errorf("notifications%w", err)
	}
	return c.Validate()
}
