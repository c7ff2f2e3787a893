// Package respond writes the gateway's answers, so that every route has one form of error.
package respond

import (
	"encoding/json"
	"net/http"
	"time"
)

// JSON answers with a document.
func JSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	// A caller that has gone cannot be told.
	_ = json.NewEncoder(w).Encode(body)
}

// Error refuses a request. The code is for programs, such as INVALID_REQUEST, and the message for people.
func Error(w http.ResponseWriter, status int, code, message string) {
	JSON(w, status, struct {
		Code      string    `json:"code"`
		Message   string    `json:"message"`
		Timestamp time.Time `json:"timestamp"`
	}{code, message, time.Now().UTC().Truncate(time.Second)})
}
