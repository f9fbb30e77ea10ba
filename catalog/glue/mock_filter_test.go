package glue

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

var expressionToken = regexp.MustCompile(`'[^']*'|[<>]=?|[\w-]+|\S`)

// filter applies an expression of GetPartitions.
func filter(expression string, table object, partitions []object) (kept []object, _ *refusal) {
	if expression == "" {
		return partitions, nil
	}
	if len([]rune(expression)) > 2048 {
		return nil, &refusal{400, "ValidationException", "the expression is too long"}
	}
	tokens := expressionToken.FindAllString(expression, -1)
	for _, partition := range partitions {
		e := evaluator{tokens: tokens, keys: table["PartitionKeys"].([]object), values: partition["Values"].([]string)}
		if e.or() {
			kept = append(kept, partition)
		}
		if len(e.tokens) > 0 {
			e.fail("InvalidInputException")
		}
		if e.refused != nil {
			return nil, e.refused
		}
	}
	return kept, nil
}

type evaluator struct {
	tokens, values []string
	keys           []object
	refused        *refusal
}

func (e *evaluator) fail(code string) { e.refused = cmp.Or(e.refused, &refusal{400, code, ""}) }

func (e *evaluator) next() (token string) {
	if len(e.tokens) > 0 {
		token, e.tokens = e.tokens[0], e.tokens[1:]
	}
	return token
}

func (e *evaluator) accept(token string) bool {
	return len(e.tokens) > 0 && e.tokens[0] == token && e.next() != ""
}

func (e *evaluator) or() bool {
	holds := e.and()
	for e.accept("or") {
		holds = e.and() || holds
	}
	return holds
}

func (e *evaluator) and() bool {
	holds := e.comparison()
	for e.accept("and") {
		holds = e.comparison() && holds
	}
	return holds
}

func (e *evaluator) comparison() bool {
	if e.accept("(") {
		holds := e.or()
		if !e.accept(")") {
			e.fail("InvalidInputException")
		}
		return holds
	}
	name, operator, constant := e.next(), e.next(), e.next()
	at := slices.IndexFunc(e.keys, func(key object) bool { return key["Name"] == name })
	if at < 0 {
		e.fail("InvalidInputException")
		return false
	}
	keyType := e.keys[at]["Type"].(string)
	right := e.sortable(keyType, strings.Trim(constant, "'"), "InvalidInputException")
	left := e.sortable(keyType, e.values[at], "InvalidStateException")
	return strings.Contains(operator, []string{"<", "=", ">"}[slices.Compare(left, right)+1])
}

// sortable converts a text to a key's type as Java does.
func (e *evaluator) sortable(keyType, text, failure string) (units []int64) {
	switch keyType {
	case "string":
		for _, unit := range utf16.Encode([]rune(text)) {
			units = append(units, int64(unit))
		}
	case "int", "bigint":
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			e.fail(failure)
		}
		units = append(units, number)
	case "date":
		date, err := time.Parse("2006-1-2", text)
		if err != nil {
			e.fail(failure)
		}
		units = append(units, date.Unix())
	default:
		e.fail("InvalidInputException")
	}
	return units
}
