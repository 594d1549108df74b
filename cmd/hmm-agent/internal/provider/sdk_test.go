package provider

import (
	"encoding/json"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	openairesponses "github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"hmm/cmd/hmm-agent/internal/chat"
	"hmm/pipeline/event"
)

// The SDKs' types are generated from the APIs' own descriptions, so a field that
// is lost on the way through one is a field that its API does not have.
func TestARequestSurvivesTheSDKsOwnTypes(t *testing.T) {
	picture := []string{"data:image/png;base64,AAAA"}
	request := Request{Thread: "t", System: "s", Tools: []chat.Tool{{Name: "f", Description: "d", Parameters: json.RawMessage(`{"type":"object"}`)}}, Items: []chat.Item{
		{Kind: chat.Context, Text: "c"}, {Kind: chat.User, Text: "q", Images: picture}, {Kind: chat.Assistant, Text: "a"},
		chat.NewCall("1", "f", `{"n":1}`), {Kind: chat.Result, CallID: "1", Text: "r", Images: picture, Failed: true},
	}}
	for _, c := range []struct {
		format format
		params json.Unmarshaler
	}{{messages, &anthropic.MessageNewParams{}}, {completions, &openai.ChatCompletionNewParams{}}, {responses, &openairesponses.ResponseNewParams{}}} {
		ours := c.format.encode(&Client{Model: "m", effort: "high"}, request)
		if err := c.params.UnmarshalJSON(ours); err != nil {
			t.Fatal(err)
		}
		theirs := event.JSON(c.params)
		for key, value := range gjson.ParseBytes(ours).ForEach {
			const sorted = `@pretty:{"sortKeys":true}`
			if got, want := value.Get(sorted).Raw, gjson.GetBytes(theirs, key.Str+"|"+sorted).Raw; got != want && key.Str != "stream" {
				t.Errorf("%s: we send %s as\n%s\nand the SDK as\n%s", c.format.path, key.Str, got, want)
			}
		}
	}
}
