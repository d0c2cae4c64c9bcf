// Answers the questions on standard input.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"strings"
)

type question struct{ Schema, Type, JSON string }

func main() {
	questions, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for questions.More() {
		var next question
		if err := questions.Decode(&next); err != nil {
			log.Fatal(err)
		}
		if err := answers.Encode(answer(next)); err != nil {
			log.Fatal(err)
		}
	}
}

func answer(asked question) map[string]string {
	value := reflect.New(reflect.TypeOf(registry[asked.Schema+"."+asked.Type]).Elem())
	decoder := json.NewDecoder(strings.NewReader(asked.JSON))
	decoder.UseNumber()
	if err := decoder.Decode(value.Interface()); err != nil {
		return map[string]string{"error": err.Error()}
	}
	encoded, err := json.Marshal(value.Elem().Interface())
	if err != nil {
		log.Fatalf("%v decodes, but does not encode: %v", asked, err)
	}
	return map[string]string{"json": string(encoded), "variant": variant(value.Elem())}
}

// variant names the first field that is set, which in a union is the only one.
func variant(value reflect.Value) string {
	for i := 0; value.Kind() == reflect.Struct && i < value.NumField(); i++ {
		if !value.Field(i).IsZero() {
			return value.Type().Field(i).Name
		}
	}
	return ""
}
