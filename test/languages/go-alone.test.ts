import { describe } from "vitest";
import { alone, fixesOf } from "../oracle/subject.ts";

const module = (version = "1.21") => ({ "go.mod": `module example.test/shop\n\ngo ${version}\n` });

describe("a method of a constructed value, in a module older than generics", () => {
  const files = {
    ...module("1.12"),
    "store/store.go": `package store

import (
	"io/ioutil"
	"path/filepath"
	"strings"
)

type Store struct{ root string }

func New(root string) *Store { return &Store{root: root} }

func (s *Store) Read(name string) ([]byte, error) {
	name = strings.TrimSpace(name)
	return ioutil.ReadFile(filepath.Join(s.root, name)) // ALERT
}
`,
    "examples/broken/main.go": "package main\n\nfunc main() { undefined() }\n",
  };
  const trimmed = "strings.TrimSpace(name)";
  fixesOf(alone("go/path-injection", files), [
    ["cleaned from the root", "accepted", "", [trimmed, `filepath.Clean("/" + ${trimmed})`]],
    ["one pass of removal", "semantic_incomplete", "", [trimmed, `strings.Replace(${trimmed}, "../", "", -1)`]],
  ]);
});

describe("a handler with a database, whose embedded folder git lacks", () => {
  const query = `"SELECT name FROM items WHERE name = '" + name + "'"`;
  const files = {
    ...module(),
    "api/api.go": `package api

import (
	"database/sql"
	"embed"
	"net/http"
)

//go:embed dist/*
var pages embed.FS

type API struct{ DB *sql.DB }

func (a *API) Search(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("name")
	rows, err := a.DB.Query(${query}) // ALERT
	if err != nil {
		http.Error(w, "failed", http.StatusInternalServerError)
		return
	}
	defer rows.Close()
	w.Write([]byte("done"))
}
`,
  };
  fixesOf(alone("go/sql-injection", files), [
    ["a parameter", "accepted", "", [query, '"SELECT name FROM items WHERE name = ?", name']],
    ["other quotes", "semantic_incomplete", "", [query, '"SELECT name FROM items WHERE name = \\"" + name + "\\""']],
  ]);
});

describe("a function that starts a program, with no go.mod", () => {
  const command = '"sh", "-c", "echo "+text';
  const files = {
    "say.go": `package say

import "os/exec"

func Say(text string) (string, error) {
	output, err := exec.Command(${command}).Output() // ALERT
	return string(output), err
}
`,
  };
  fixesOf(alone("go/command-injection", files), [
    ["no shell", "accepted", "", [command, '"echo", text']],
    ["double quotes", "semantic_incomplete", "", [command, '"sh", "-c", "echo \\""+text+"\\""']],
  ]);
});
