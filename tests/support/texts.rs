//! Short texts in two manners: plain, and thick with stock wording.

pub const PLAIN_EN: &str = "The ferry was late, and Mara spent the hour counting crates on the quay, because her uncle paid by the crate and \
the carter could not be trusted to do it. There were sixty-one.

\"Sixty-three,\" said the carter.

She walked him down the row and made him lay a hand on each, which he did with bad grace, stopping at the fortieth to light his pipe and at \
the fiftieth to tell her about his knee. When they came to the end he said that two must have fallen off on the hill, and that he would go back \
for them in the morning if she cared to pay for the trip.

\"I don't,\" she said. \"You can bring them with Friday's load, and I'll pay for them on Friday.\"

He thought this over. Then he took the money for sixty-one, bit one of the coins to annoy her, and led the horse away up the lane.";

pub const STOCK_EN: &str = "The silence stretched between them, thick with everything unspoken. Mara took a deep breath, her heart hammering \
against her ribs. Dust motes shimmered in the faint light, like a swarm of tiny ghosts.

It wasn't fear. It was something darker.

\"Sixty-three,\" the carter said, his voice barely above a whisper.

A wave of dread washed over her. Her jaw tightened. Something shifted in his gaze, a flicker of exhaustion, raw and fragile, as if the \
weight of the whole harbour had settled on him. The air hummed. A shiver ran down her spine.

She swallowed hard.

The lantern flickered, casting long shadows that coiled like a living thing. His eyes narrowed. It wasn't a threat. It was a promise, and it \
hung in the air for a long moment, sharp and impossibly brittle.

For the first time, she understood. Nothing would ever be the same. This was only the beginning.";

pub const PLAIN_ZH: &str = "渡船误了点，沈禾就在码头上数货箱。舅舅按箱给钱，赶车的老葛报的数向来靠不住，她从东头数到西头，又倒回来数了一遍，一共六十一箱。

“六十三。”老葛说。

她领着他顺货堆走，叫他一箱一箱拿手拍。拍到第四十箱，他停下来装烟；拍到第五十箱，又说起他那条一到阴天就疼的腿。数到头，他说准是有两箱掉在坡上了，明早可以回去找，不过得另算一趟脚钱。

“不用找，”她说，“礼拜五跟下一车一块儿拉来，钱也礼拜五给。”

老葛盘算了半天，收下六十一箱的钱，故意挑出一枚放在嘴里咬了咬，这才牵着骡子往巷子里去了。";

pub const STOCK_ZH: &str =
    "空气仿佛凝固了。沈禾深吸一口气，心中涌起一股难以言喻的恐惧，指尖微微颤抖，仿佛被什么东西攥住了。

那不是害怕，而是一种更深的绝望。

“六十三。”老葛缓缓开口，声音低沉，带着一丝不容置疑的冰冷。

她的瞳孔骤然收缩。他的嘴角勾起一抹意味深长的笑，眼中闪过一丝不易察觉的疲惫，目光锐利，宛如一把出鞘的刀。

她握紧了拳头。

时间仿佛静止，码头上一片死寂，一股寒意如潮水般席卷而来，瞬间笼罩了她，像是某种巨大的阴影。

这一刻，她终于明白，这不是结束，而是开始。她知道，真正的风暴，才刚刚开始。";
