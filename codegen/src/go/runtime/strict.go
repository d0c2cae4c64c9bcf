package mcp

import (
	"fmt"
	"strings"
)

// CheckStrict returns a *[ValidationError] unless the types that are generated without --lenient
// would accept value, which is one of this package's types or a pointer to one.
func CheckStrict(value any) error {
	name := fmt.Sprintf("%T", value)
	schema, known := definitions[name[strings.LastIndex(name, ".")+1:]]
	if !known || strings.Contains(name, "[") {
		return fmt.Errorf("the schema has no type %s", name)
	}
	data, err := marshal(value, asAny)
	if err != nil {
		return err
	}
	return violationInJSON(data, schema).export()
}
