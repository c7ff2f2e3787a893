// Package report renders a diagnosis and an incident for people, and in the forms in which they are stored.
package report
