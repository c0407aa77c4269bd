#include "convert/resolve/unwind/code_paths.h"

/* These bound the work and the memory for one address. */
#define MAX_STEPS 32768
#define MAX_PENDING 1024
#define LONGEST_UNNAMED_FUNCTION 4096
#define MAX_PROLOGUES 3

struct tracked_register {
	struct pd_place value;
	struct pd_place slot, stored; /* where the path first stored it, and what it held then */
};

struct path {
	u64 address;
	struct tracked_register registers[PD_LAYOUT_REGISTERS];
	u8 conditional_left;
	bool skipped_change; /* the last instruction moved the stack, if its condition held */
	bool has_changed_frame, has_restored_link, has_set_frame_pointer;
};

enum outcome {
	GOES_ON,
	DEAD_END,
	ARRIVED,
	TABLE_HOLDS,
};

struct search {
	const struct pd_code_point *point;
	const struct pd_unwinding *unwinding;
	struct pd_address_range function; /* empty if the goal is a return, and not @point */
	bool has_table;
	struct pd_place return_address;
	struct path path;
	PD_VECTOR(struct path) pending;
	struct pd_hash branches; /* the addresses of those that were met; any loop has one */
};

static bool is_frame_pointer(const struct pd_unwinding *unwinding, u8 number)
{
	for (const struct pd_frame_record *record = unwinding->frame_records; record->fp; record++)
		if (record->fp == number)
			return true;
	return false;
}

static void add(const struct pd_unwinding *unwinding, struct path *path,
		const struct pd_effect *effect)
{
	u8 target = effect->registers[0];
	struct pd_place *value = &path->registers[target].value;

	if (effect->base == unwinding->sp && is_frame_pointer(unwinding, target)) {
		path->has_changed_frame = true;
		path->has_set_frame_pointer |= pd_same_place(*value, pd_place_of(target)) &&
					       pd_same_place(path->registers[unwinding->link].value,
							     pd_place_of(unwinding->link));
	}
	*value = pd_place_plus(path->registers[effect->base].value, (u32)effect->offset);
}

static void load(const struct pd_unwinding *unwinding, struct path *path, u8 number,
		 struct pd_place address)
{
	/* What was pushed from the link register may be popped into the pc. */
	struct tracked_register *source =
		&path->registers[number == unwinding->pc ? unwinding->link : number];
	bool is_own_slot = pd_same_place(source->slot, address);

	path->registers[number].value = is_own_slot ? source->stored : pd_word_at(address);
	source->slot.is_known &= !is_own_slot;
}

static void store(struct tracked_register *source, struct pd_place address)
{
	if (source->slot.is_known)
		return;
	source->slot = address;
	source->stored = source->value;
}

/* Other instructions change registers unseen, so only the stack's own are trusted as a base. */
static void transfer(const struct pd_unwinding *unwinding, struct path *path,
		     const struct pd_effect *effect)
{
	struct pd_place *base = &path->registers[effect->base].value;
	struct pd_place address = pd_place_plus(*base, (u32)effect->offset);
	bool is_by_sp = effect->base == unwinding->sp;
	u32 word_size = unwinding->sp < 16 ? 4 : 8; /* only 32-bit Arm has so few registers */

	address.is_known &= is_by_sp || (is_frame_pointer(unwinding, effect->base) &&
					 effect->action == PD_ACTION_LOAD && effect->count > 1);
	*base = pd_place_plus(*base, (u32)effect->writeback);
	for (u8 i = 0; i < effect->count; i++, address.offset += word_size) {
		u8 number = effect->registers[i];

		if (effect->action == PD_ACTION_LOAD)
			load(unwinding, path, number, address);
		else
			store(&path->registers[number], address);
		if (number != unwinding->link)
			continue;
		path->has_changed_frame |= is_by_sp;
		path->has_restored_link = is_by_sp && effect->action == PD_ACTION_LOAD;
	}
}

static bool writes_sp(const struct pd_unwinding *unwinding, const struct pd_effect *effect)
{
	if (effect->action == PD_ACTION_LOAD || effect->action == PD_ACTION_STORE)
		return effect->base == unwinding->sp && effect->writeback;
	return effect->count && effect->registers[0] == unwinding->sp;
}

static void act(const struct pd_unwinding *unwinding, struct path *path,
		const struct pd_effect *effect)
{
	path->has_changed_frame |= writes_sp(unwinding, effect);
	if (effect->action == PD_ACTION_ADD)
		add(unwinding, path, effect);
	else if (effect->action == PD_ACTION_FORGET)
		path->registers[effect->registers[0]].value.is_known = false;
	else if (effect->action != PD_ACTION_NONE)
		transfer(unwinding, path, effect);
}

static void forget_scratch_registers(const struct pd_unwinding *unwinding, struct path *path)
{
	for (u8 i = 0; i < PD_LAYOUT_REGISTERS; i++)
		path->registers[i].value.is_known &=
			i == unwinding->sp || (unwinding->preserved & PD_BIT(i));
	path->has_restored_link = false;
}

/* The stack pointer, or a frame pointer. */
static bool is_in_stack(const struct pd_unwinding *unwinding, struct pd_place place)
{
	if (place.base == unwinding->sp)
		return place.is_known && (s32)place.offset >= 0;
	return place.is_known && is_frame_pointer(unwinding, place.base);
}

/* A path that ran on past a call that never returns seldom ends with both of these in order. */
static enum outcome leave_through(struct search *search, const struct path *path, u8 number)
{
	const struct pd_unwinding *unwinding = search->unwinding;
	struct pd_place target = path->registers[number].value;
	struct pd_place sp = path->registers[unwinding->sp].value;
	bool is_popped = target.is_loaded && is_in_stack(unwinding, target);

	search->return_address = target;
	if (search->function.size || !is_in_stack(unwinding, sp))
		return DEAD_END;
	return is_popped || pd_same_place(target, pd_place_of(unwinding->link)) ? ARRIVED
										: DEAD_END;
}

/*
 * A jump through another register is a tail call if the frame has just been undone. Otherwise it
 * is a switch, whose cases share the frame, and one of them most often comes next.
 */
static enum outcome jump_indirectly(struct search *search, const struct path *path,
				    const struct pd_effect *effect)
{
	const struct pd_unwinding *unwinding = search->unwinding;
	bool may_return = effect->through == unwinding->link || effect->through == unwinding->pc;

	if (may_return && leave_through(search, path, effect->through) == ARRIVED)
		return ARRIVED;
	if (path->has_restored_link)
		return leave_through(search, path, unwinding->link);
	if (effect->through == unwinding->link || effect->base == unwinding->link ||
	    effect->action == PD_ACTION_LOAD)
		return DEAD_END;
	return search->has_table ? DEAD_END : GOES_ON;
}

static enum outcome execute(struct search *search, struct path *path,
			    const struct pd_effect *effect)
{
	act(search->unwinding, path, effect);
	path->address += effect->size;
	switch (effect->flow) {
	case PD_FLOW_ONWARD:
		return GOES_ON;
	case PD_FLOW_CALL:
		forget_scratch_registers(search->unwinding, path);
		return search->has_table && !path->has_changed_frame ? TABLE_HOLDS : GOES_ON;
	case PD_FLOW_JUMP:
		path->address += (u64)effect->distance - effect->size;
		path->conditional_left = 0;
		return GOES_ON;
	case PD_FLOW_INDIRECT:
		return jump_indirectly(search, path, effect);
	case PD_FLOW_VENEER:
		return leave_through(search, path, search->unwinding->link);
	default:
		return DEAD_END;
	}
}

/* The path goes on as if the condition had failed. A branch's other way is kept for later. */
static enum outcome pass_conditional(struct search *search, const struct pd_effect *effect)
{
	struct path *path = &search->path;

	if (effect->flow != PD_FLOW_ONWARD && effect->flow != PD_FLOW_CALL &&
	    !path->skipped_change) {
		struct path other = *path;
		enum outcome outcome = execute(search, &other, effect);

		if (outcome == ARRIVED) {
			*path = other;
			return ARRIVED;
		}
		if (outcome == GOES_ON && search->pending.count < MAX_PENDING)
			(void)pd_push(&search->pending, other, search->point->job);
	}
	path->skipped_change = effect->flow == PD_FLOW_ONWARD &&
			       (path->skipped_change || writes_sp(search->unwinding, effect));
	path->address += effect->size;
	return GOES_ON;
}

static bool is_first_visit(struct search *search, u64 address)
{
	struct pd_hash_entry *visits =
		pd_hash_add(&search->branches, address, 0, search->point->job);

	return visits && !visits->number++;
}

static struct pd_effect effect_at(const struct pd_code_point *point, u64 address)
{
	return point->unwinding->effect(pd_image_code(point->image, address, point->is_thumb));
}

static enum outcome step(struct search *search)
{
	const struct pd_code_point *point = search->point;
	struct path *path = &search->path;

	if (search->function.size && path->address == point->address)
		return ARRIVED;
	if (search->function.size &&
	    path->address - search->function.start >= search->function.size)
		return DEAD_END;
	struct pd_effect effect = effect_at(point, path->address);
	bool is_conditional = effect.is_conditional || path->conditional_left;

	if (effect.flow == PD_FLOW_JUMP && !is_first_visit(search, path->address))
		return DEAD_END;
	path->conditional_left =
		path->conditional_left ? path->conditional_left - 1 : effect.makes_conditional;
	if (is_conditional && effect.size)
		return pass_conditional(search, &effect);
	path->skipped_change = false;
	return execute(search, path, &effect);
}

/* Compilers put the likely way first, and calls that never return last. So does this. */
static bool find_path(struct search *search)
{
	enum outcome outcome = GOES_ON;

	for (unsigned steps = 0; steps < MAX_STEPS && outcome == GOES_ON; steps++) {
		outcome = step(search);
		if (outcome == DEAD_END && search->pending.count) {
			search->path = search->pending.items[--search->pending.count];
			outcome = GOES_ON;
		}
	}
	pd_free(search->pending.items);
	pd_hash_free(&search->branches);
	return outcome == ARRIVED;
}

static void start(struct search *search, const struct pd_code_point *point, u64 address)
{
	*search = (struct search){ .point = point,
				   .unwinding = point->unwinding,
				   .path.address = address };
	for (u8 i = 0; i < PD_LAYOUT_REGISTERS; i++)
		search->path.registers[i].value = pd_place_of(i);
}

bool pd_layout_by_epilogue(const struct pd_code_point *point, bool has_table,
			   struct pd_frame_layout *layout)
{
	const struct pd_unwinding *unwinding = point->unwinding;
	struct search search;

	start(&search, point, point->address);
	search.has_table = has_table;
	if (point->follows_call)
		forget_scratch_registers(unwinding, &search.path);
	if (!find_path(&search))
		return false;
	*layout = (struct pd_frame_layout){ .return_address = search.return_address,
					    .awaits_frame_pointer =
						    search.path.has_set_frame_pointer };
	for (u8 i = 0; i < PD_LAYOUT_REGISTERS; i++) {
		struct pd_place value = search.path.registers[i].value;

		if (i == unwinding->sp || ((unwinding->preserved & PD_BIT(i)) && value.is_loaded))
			layout->registers[i] = value;
	}
	return true;
}

/* The stack pointer at the function's start, from the registers at the end of @path. */
static struct pd_place first_sp(const struct pd_unwinding *unwinding, const struct path *path)
{
	const struct pd_frame_record *record = unwinding->frame_records;

	for (u8 number = unwinding->sp; number; number = record++->fp) {
		struct pd_place value = path->registers[number].value;

		if (value.is_known && !value.is_loaded && value.base == unwinding->sp)
			return pd_place_plus(pd_place_of(number), -value.offset);
	}
	return (struct pd_place){ 0 };
}

bool pd_layout_by_prologue(const struct pd_code_point *point, struct pd_address_range function,
			   struct pd_frame_layout *layout)
{
	const struct pd_unwinding *unwinding = point->unwinding;
	struct search search;

	start(&search, point, function.start);
	search.function = function;
	if (!function.size || !find_path(&search))
		return false;
	struct pd_place sp = first_sp(unwinding, &search.path);

	*layout = (struct pd_frame_layout){ 0 };
	for (u8 i = 0; i < PD_LAYOUT_REGISTERS; i++) {
		const struct tracked_register *saved = &search.path.registers[i];
		struct pd_place *place =
			i == unwinding->link ? &layout->return_address : &layout->registers[i];

		if (saved->slot.is_known && saved->slot.base == unwinding->sp &&
		    pd_same_place(saved->stored, pd_place_of(i)))
			*place = pd_word_at(pd_place_plus(sp, saved->slot.offset));
		else if (i == unwinding->link && pd_same_place(saved->value, pd_place_of(i)))
			*place = saved->value;
	}
	layout->registers[unwinding->sp] = sp;
	return sp.is_known && layout->return_address.is_known;
}

static bool lowers_sp(const struct pd_unwinding *unwinding, const struct pd_effect *effect)
{
	return writes_sp(unwinding, effect) &&
	       (effect->action == PD_ACTION_ADD ? effect->offset : effect->writeback) < 0;
}

static bool pushes_link(const struct pd_unwinding *unwinding, const struct pd_effect *effect)
{
	return effect->action == PD_ACTION_STORE && lowers_sp(unwinding, effect) &&
	       memchr(effect->registers, unwinding->link, effect->count);
}

/* A function with variable arguments pushes those first. */
static u64 start_of_prologue(const struct pd_code_point *point, u64 push)
{
	struct pd_effect before = effect_at(point, push - (point->is_thumb ? 2 : 4));

	return lowers_sp(point->unwinding, &before) ? push - before.size : push;
}

bool pd_layout_by_nearest_prologue(const struct pd_code_point *point,
				   struct pd_frame_layout *layout)
{
	unsigned unit = point->is_thumb ? 2 : 4, tried = 0;

	for (u64 back = unit; back < LONGEST_UNNAMED_FUNCTION && tried < MAX_PROLOGUES;
	     back += unit) {
		struct pd_effect effect = effect_at(point, point->address - back);

		if (!pushes_link(point->unwinding, &effect))
			continue;
		struct pd_address_range function = {
			start_of_prologue(point, point->address - back), LONGEST_UNNAMED_FUNCTION
		};

		if (pd_layout_by_prologue(point, function, layout))
			return true;
		tried++;
	}
	return false;
}
