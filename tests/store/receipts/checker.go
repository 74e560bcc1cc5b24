// A second checker of receipts, which follows docs/reference/receipt-format.md. Its notes and its tree are those of
// Go's checksum database. Usage: checker KEY < RECEIPT
package main

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"sort"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var escapes = map[rune]string{'"': `\"`, '\\': `\\`, '\b': `\b`, '\f': `\f`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func canonical(value any) string {
	var items []string
	switch value := value.(type) {
	case object:
		var names []string
		for name := range value {
			names = append(names, name)
		}
		sort.Strings(names)
		for _, name := range names {
			items = append(items, canonical(name)+":"+canonical(value[name]))
		}
		return "{" + strings.Join(items, ",") + "}"
	case []any:
		for _, item := range value {
			items = append(items, canonical(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case string:
		for _, character := range value {
			if escape, found := escapes[character]; found {
				items = append(items, escape)
			} else if character < ' ' {
				items = append(items, fmt.Sprintf(`\u%04x`, character))
			} else {
				items = append(items, string(character))
			}
		}
		return `"` + strings.Join(items, "") + `"`
	}
	return string(must(json.Marshal(value)))
}

// Moves each source's quotes out of the citations, into a part of their own.
func cutIntoParts(record object) {
	var citations []any
	claims, _ := record["claims"].([]any)
	for _, claim := range claims {
		citations = append(citations, claim.(object)["citations"].([]any)...)
	}
	pins, _ := record["pins"].([]any)
	for _, each := range append(citations, pins...) {
		citation := each.(object)
		if quote, found := citation["quote"]; found {
			name := "quotes " + citation["sha256"].(string)
			quotes, _ := record[name].([]any)
			record[name] = append(quotes, quote)
			delete(citation, "quote")
		}
	}
}

func main() {
	var receipt object
	must(0, json.NewDecoder(os.Stdin).Decode(&receipt))
	proof, record := receipt["proof"].(object), receipt["record"].(object)

	public := must(base64.StdEncoding.DecodeString(strings.SplitN(os.Args[1], "+", 3)[2]))[1:]
	signature := must(base64.StdEncoding.DecodeString(receipt["signature"].(string)))
	delete(receipt, "signature")
	if !ed25519.Verify(public, []byte("pincite-receipt/1\n"+canonical(receipt)), signature) {
		log.Fatal("wrong signature")
	}

	keys := note.VerifierList(must(note.NewVerifier(os.Args[1])))
	lines := strings.Split(must(note.Open([]byte(proof["checkpoint"].(string)), keys)).Text, "\n")
	size, root := must(strconv.ParseInt(lines[1], 10, 64)), must(tlog.ParseHash(lines[2]))
	var path tlog.RecordProof
	for _, node := range proof["path"].([]any) {
		path = append(path, *(*tlog.Hash)(must(hex.DecodeString(node.(string)))))
	}
	leaf := tlog.RecordHash([]byte(canonical(proof["leaf"])))
	must(0, tlog.CheckRecord(path, size, root, int64(proof["index"].(float64)), leaf))

	cutIntoParts(record)
	for name, part := range record {
		mac := hmac.New(sha256.New, must(hex.DecodeString(proof["salts"].(object)[name].(string))))
		mac.Write([]byte(canonical(part)))
		if hex.EncodeToString(mac.Sum(nil)) != proof["leaf"].(object)["commitments"].(object)[name] {
			log.Fatal("wrong part: ", name)
		}
	}
}
